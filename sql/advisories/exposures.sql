FROM exposures
WHERE ($repo IS NULL OR repo = $repo)
  AND ($advisory IS NULL OR list_contains(list_transform(aliases || [advisory], lambda id: upper(id)), upper($advisory)))
ORDER BY doubt IS NOT NULL, list_position(['called', 'may_be_called', 'imported', 'not_seen'], evidence), repo, ecosystem, name,
         version, advisory, requirement
