FROM impact_of($seeds, $min_confidence, max_doubt := $max_doubt, repos := $repos::VARCHAR[]);
