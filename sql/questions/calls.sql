FROM call_walk($seeds, $outwards, $max_depth, $min_confidence);
