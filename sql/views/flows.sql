CREATE OR REPLACE VIEW flows AS
WITH steps AS (
    FROM flow_steps
    UNION ALL BY NAME
    -- An endpoint's tree is stored once, and hung below each page that calls it.
    SELECT below.* REPLACE (called.view AS view, called.position || below.position[3:] AS position, called.page AS page)
    FROM flow_steps AS called JOIN flow_steps AS below USING (project, route_hash)
    WHERE called.view = 'full' AND below.view = 'backend' AND len(below.position) > 2
)
SELECT project, view, position, len(position) - 1 AS depth, layer, name, repo, path, line, via, note, page, endpoint,
       node_hash, access
FROM steps;
COMMENT ON VIEW flows IS 'One row for each step of each project''s flow trees.';
COMMENT ON COLUMN flows.project IS 'The project''s name.';
COMMENT ON COLUMN flows.view IS '`backend`, `frontend` or `full`.';
COMMENT ON COLUMN flows.position IS 'Its place in the tree, to order by; its parent''s lacks the last number.';
COMMENT ON COLUMN flows.depth IS 'The levels between it and its app.';
COMMENT ON COLUMN flows.layer IS '`app`, `page`, `link`, `endpoint`, `controller`, `service`, `repository`, `table`, `topic` or `rpc`.';
COMMENT ON COLUMN flows.name IS 'Its symbol, URL or name.';
COMMENT ON COLUMN flows.repo IS 'The repository''s name in this lake.';
COMMENT ON COLUMN flows.path IS 'The file that defines it.';
COMMENT ON COLUMN flows.line IS 'The line, from 1.';
COMMENT ON COLUMN flows.via IS 'The component that holds a link, or the URL as called.';
COMMENT ON COLUMN flows.note IS 'Why the tree starts or ends here, such as `unreached`, `repeated` or `no_route`.';
COMMENT ON COLUMN flows.page IS 'The URL of the page that a full flow starts from.';
COMMENT ON COLUMN flows.endpoint IS 'The method and URL of the first endpoint on the way.';
COMMENT ON COLUMN flows.node_hash IS 'Its node, if it has one.';
COMMENT ON COLUMN flows.access IS 'For a table, what the step above does with it: `read`, `write` or `read, write`.';
