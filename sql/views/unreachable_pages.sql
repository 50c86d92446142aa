CREATE OR REPLACE VIEW unreachable_pages AS
SELECT repo, url, path, line, page_hash
FROM pages p
WHERE url NOT IN ('/', '/404', '/500') AND NOT ends_with(url, '/*')
  AND NOT EXISTS (
      SELECT 1 FROM edges link
      WHERE link.repo = p.repo AND link.edge_type = 'navigates_to' AND link.target_hash = p.page_hash
  )
  -- A link to a page that a server renders leads to the page's route.
  AND page_hash NOT IN (
      SELECT source_hash FROM edges
      WHERE edge_type = 'consumes_endpoint' AND target_hash IN (SELECT target_hash FROM edges WHERE edge_type = 'navigates_to')
  );
COMMENT ON VIEW unreachable_pages IS 'The pages that no link leads to, other than the home page and the error pages.';
COMMENT ON COLUMN unreachable_pages.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN unreachable_pages.url IS 'The page''s URL, with parameters as `{name}`.';
COMMENT ON COLUMN unreachable_pages.path IS 'The file that declares the page''s route.';
COMMENT ON COLUMN unreachable_pages.line IS 'The line of that declaration.';
COMMENT ON COLUMN unreachable_pages.page_hash IS 'The page''s node.';
