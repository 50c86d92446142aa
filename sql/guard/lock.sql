SET python_enable_replacements = false;
SET autoload_known_extensions = false;
SET allow_persistent_secrets = false;
SET enable_external_access = false;
SET allowed_configs = ['memory_limit', 'threads'];
SET lock_configuration = true;
