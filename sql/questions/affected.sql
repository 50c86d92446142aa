WITH walked AS (FROM dependents($seeds, $max_depth, $min_confidence))
FROM with_names('walked');
