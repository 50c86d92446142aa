-- Which HTTP routes have a handler that no test reaches? A test that only sends the route a request is not seen.
SELECT routes.repo, method, url, handler_path, handler_name
FROM routes SEMI JOIN untested_symbols ON node_hash = handler_hash
WHERE NOT is_test
ORDER BY repo, url, method;
