SELECT DISTINCT ecosystem, name, wanted_version(resolved_version, requirement) AS wanted FROM dependencies
