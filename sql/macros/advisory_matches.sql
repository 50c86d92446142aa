CREATE OR REPLACE MACRO advisory_matches() AS TABLE
WITH held AS (
    SELECT repo, ecosystem, package_key(ecosystem, name) AS key, wanted_version(resolved_version, requirement) AS wanted,
           min(name) AS name, min(resolved_version) AS version, min(requirement) AS requirement,
           list(DISTINCT path ORDER BY path) AS manifests, bool_or(is_direct) AS is_direct,
           list_sort(list_distinct(list(scope))) AS scopes, bool_and(role = 'constraint') AS is_constraint
    FROM dependencies WHERE origin <> 'local' GROUP BY ALL
),
compared AS (
    SELECT held.*, advisory, modules, functions, fixed_version, coalesce(verdict, 'not_compared') AS verdict
    FROM held
    JOIN advisory_packages AS affected ON affected.ecosystem = held.ecosystem AND package_key(affected.ecosystem, affected.name) = key
    LEFT JOIN advisory_comparisons AS known ON known.repo = held.repo AND known.ecosystem = held.ecosystem
        AND known.name = affected.name AND known.wanted = held.wanted AND known.versions_key = affected.versions_key
    WHERE verdict IS DISTINCT FROM 'unaffected'
)
-- An advisory may list one package several times, as for each of its major versions.
SELECT repo, ecosystem, name, wanted, version, requirement, manifests, is_direct, scopes, advisory,
       first(fixed_version ORDER BY verdict, fixed_version) AS fixed_version,
       CASE WHEN min(verdict) <> 'affected' THEN min(verdict) WHEN is_constraint THEN 'constraint' END AS doubt,
       list_distinct(flatten(list(modules))) AS modules, list_distinct(flatten(list(functions))) AS functions
FROM compared GROUP BY repo, ecosystem, name, wanted, version, requirement, manifests, is_direct, scopes, advisory, is_constraint;
COMMENT ON MACRO TABLE advisory_matches IS 'Each advisory with each version of a package in a repository that it is not known to spare.';
