// Which files import each other?
MATCH (a:File)-[:IMPORTS]->(b:File)-[:IMPORTS]->(a)
WHERE a.path < b.path
RETURN a.repo AS repo, a.path AS one, b.path AS other LIMIT 100
