SELECT json_serialize_sql($sql::VARCHAR, skip_null := true, skip_empty := true);
