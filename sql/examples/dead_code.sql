-- What can probably be deleted? Nothing names it, and the graph shows no other way to it.
-- A public name may still have users outside the lake, in a template or in a string.
SELECT repo, path, line, symbol, visibility, lines
FROM unreferenced_symbols
WHERE doubt IS NULL
ORDER BY visibility = 'private' DESC, lines DESC, repo, path, line;
