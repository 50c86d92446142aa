SELECT *, CASE $by WHEN 'repo' THEN repo WHEN 'language' THEN coalesce(language, 'unknown') ELSE 'all' END AS series FROM facts
