CREATE OR REPLACE MACRO unread_sources() AS TABLE
SELECT repo, path, language, CASE
    WHEN language = 'scala' THEN ['scala', 'java']
    WHEN language = 'objc' THEN ['objc', 'cpp', 'swift']
    WHEN language IN ('groovy', 'clojure', 'jsp', 'freemarker') THEN ['java']
    WHEN language IN ('fsharp', 'vb', 'xaml', 'webforms', 'razor') THEN ['csharp']
    WHEN language IN ('coffeescript', 'mdx', 'ejs', 'pug', 'handlebars', 'nunjucks', 'vue', 'svelte', 'astro', 'angular') THEN ['typescript']
    WHEN language IN ('haml', 'slim', 'jbuilder', 'liquid', 'erb') THEN ['ruby']
    WHEN language IN ('blade', 'twig') THEN ['php']
    WHEN language IN ('cython', 'mako', 'jupyter') THEN ['python']
    WHEN language IN ('cuda', 'assembly', 'yacc') THEN ['cpp']
    WHEN language = 'include' THEN ['cpp', 'php']
    WHEN language IN ('gotemplate', 'templ') THEN ['go']
    -- A page's own scripts see the functions of plain JavaScript files, and not those of modules.
    WHEN language = 'html' THEN ['javascript']
    ELSE [program_of(language)]
END AS may_use, status IN ('indexed', 'partial') AS is_outlined
FROM files
WHERE language IS NOT NULL AND language NOT IN ('json', 'yaml', 'xml', 'lockfile', 'manifest')
  AND (
    is_outline(language) AND status IN ('indexed', 'partial')
    OR status = 'failed' OR status = 'skipped' AND regexp_matches(reason, '^(no extractor reads|oversized)')
    -- Generated code may call written code, unless it is a schema's types or a plain migration.
    OR status = 'skipped' AND prefix(reason, 'generated') AND NOT regexp_matches(path, '(?i)(^|/)migrations/|[._](pb2?|grpc)[._]|\.d\.ts$|\.pyi$')
  );
COMMENT ON MACRO TABLE unread_sources IS 'The source files that are not in the graph or are only outlined, each with the languages whose definitions it may use.';
