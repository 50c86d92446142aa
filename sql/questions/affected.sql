FROM impact_of($seeds, $min_confidence);
