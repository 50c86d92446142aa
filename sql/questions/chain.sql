FROM path_between($origins, $goals, $max_depth, $min_confidence);
