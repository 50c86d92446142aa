-- What can probably be deleted? Nothing names it, no unresolved reference could, and no library's base class calls it.
-- A public name may still have users outside the lake.
SELECT repo, path, line, symbol, visibility, lines
FROM unreferenced_symbols
WHERE possible_uses = 0 AND NOT has_external_base
ORDER BY visibility = 'private' DESC, lines DESC, repo, path, line;
