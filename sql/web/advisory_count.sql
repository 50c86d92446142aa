SELECT count(DISTINCT advisory) AS advisories FROM advisory_packages WHERE ecosystem = $ecosystem;
