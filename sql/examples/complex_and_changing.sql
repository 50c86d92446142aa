-- Where does change hurt? These are the most complex functions of the files that change most.
SELECT repo, symbol, path, complexity, commit_count, risk
FROM hotspots
WHERE complexity > 1
ORDER BY risk DESC, repo, path, symbol
LIMIT 20;
