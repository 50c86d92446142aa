CREATE OR REPLACE MACRO advisory_matches() AS TABLE
WITH spelt AS (
    SELECT *, name AS sought, false AS is_fork FROM dependencies WHERE origin <> 'local'
    UNION ALL
    -- A Go module that replaces another may well have its flaws.
    SELECT *, alias, true FROM dependencies WHERE origin <> 'local' AND ecosystem = 'golang' AND alias IS NOT NULL
),
held AS (
    SELECT repo, ecosystem, package_key(ecosystem, sought) AS key, wanted_version(resolved_version, requirement) AS wanted,
           min(name) AS name, min(resolved_version) AS version, min(requirement) AS requirement,
           list(DISTINCT path ORDER BY path) AS manifests, bool_or(is_direct) AS is_direct,
           list_sort(list_distinct(list(scope))) AS scopes, bool_and(role = 'constraint' AND name <> 'stdlib') AS is_constraint, is_fork
    FROM spelt GROUP BY ALL
),
compared AS (
    SELECT held.*, advisory, modules, functions, fixed_version, coalesce(verdict, if(is_fork, 'fork', 'not_compared')) AS verdict
    FROM held
    JOIN advisory_packages AS affected ON affected.ecosystem = held.ecosystem AND package_key(affected.ecosystem, affected.name) = key
    LEFT JOIN advisory_comparisons AS known ON known.repo = held.repo AND known.ecosystem = held.ecosystem
        AND known.name = affected.name AND known.wanted = held.wanted AND known.versions_key = affected.versions_key AND NOT is_fork
    WHERE verdict IS DISTINCT FROM 'unaffected'
)
-- An advisory may list one package several times, as for each of its major versions.
SELECT repo, ecosystem, name, wanted, version, requirement, manifests, is_direct, scopes, advisory,
       first(fixed_version ORDER BY verdict, fixed_version) AS fixed_version,
       CASE WHEN min(verdict) <> 'affected' THEN min(verdict) WHEN is_constraint THEN 'constraint' END AS doubt,
       list_distinct(flatten(list(modules))) AS modules, list_distinct(flatten(list(functions))) AS functions
FROM compared GROUP BY repo, ecosystem, name, wanted, version, requirement, manifests, is_direct, scopes, advisory, is_constraint;
COMMENT ON MACRO TABLE advisory_matches IS 'Each advisory with each version of a package in a repository that it is not known to spare.';
