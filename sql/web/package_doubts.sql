SELECT DISTINCT repo, doubt FROM dependency_usage WHERE ecosystem = $ecosystem AND name = $name AND doubt IS NOT NULL ORDER BY ALL;
