FROM rule_status WHERE status = 'pending' LIMIT 1;
