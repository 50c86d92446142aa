// Which classes have the most subclasses?
MATCH (child:Class)-[:EXTENDS]->(base:Class)
RETURN base.repo AS repo, base.symbol AS symbol, count(child) AS subclasses
ORDER BY subclasses DESC LIMIT 20
