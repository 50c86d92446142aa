FROM path($origin, $goal, max_depth := $max_depth, min_confidence := $min_confidence);
