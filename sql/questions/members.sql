WITH walked AS (FROM walk($seeds, ['contains'], []::VARCHAR[], []::VARCHAR[], $max_depth, 0))
FROM with_names('walked') WHERE depth > 0;
