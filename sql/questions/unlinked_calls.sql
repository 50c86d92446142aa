SELECT count(*) FROM api_calls ANTI JOIN project_members USING (repo) WHERE NOT is_test AND host IS NULL;
