SELECT advisory, is_withdrawn, advisory IN (SELECT advisory FROM advisory_packages) AS has_packages
FROM advisories WHERE list_contains(list_transform(aliases || [advisory], lambda id: upper(id)), upper($advisory))
