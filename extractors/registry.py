"""Lists all extractors, and picks those for a file by its path. An extractor's module is imported only when it runs."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from extractors.facts import Facts
    from extractors.language import Language
    from extractors.source import Source

# What `files.language` says of the files that are read only for their dependencies.
LOCK_FILE, MANIFEST = "lockfile", "manifest"
_OUTLINES = "extractors.outline_tier"


@dataclass(frozen=True)
class Extractor:
    """Reads each file whose `/name` ends in `pattern`, by calling `module.function(extractor, source, facts)`."""

    name: str
    language: str  # what `files.language` says
    pattern: str
    module: str
    function: str = "extract"
    grammar: str | None = None
    place: str = ""  # a second pattern, which must match somewhere in the file's `/path`

    def run(self, source: "Source", facts: "Facts") -> None:
        module, function = self.module, self.function
        if self.grammar == "typescript" and "@angular/core" in source.text:  # its strings may be templates
            module, function = "extractors.templates.angular", "extract_components"
        getattr(import_module(module), function)(self, source, facts)


def _code(language: str, grammars: dict[str, str], manifests: str | None = None) -> list[Extractor]:
    """The extractors of a language, given the file suffixes for each of its grammars and its manifests' names."""
    found = [
        Extractor(f"{language}/{grammar}", language, rf"\.(?:{suffixes})", "extractors.code", grammar=grammar)
        for grammar, suffixes in grammars.items()
    ]
    if manifests:
        pattern = f"/(?:{manifests})"
        found.append(Extractor(f"{language}/manifest", language, pattern, "extractors.code", "read_manifest"))
    return found


def _format(name: str, pattern: str, language: str | None = None, place: str = "") -> Extractor:
    """The extractor in a module of `extractors.infra`. If several share a suffix, each checks the file's content."""
    return Extractor(name, language or name, pattern, f"extractors.infra.{name}", place=place)


def _embedded(language: str, pattern: str, module: str = "") -> Extractor:
    """The extractor in a module of `extractors.templates`, for files that join the program of another language."""
    return Extractor(language, language, pattern, f"extractors.templates.{module or language}")


def _outlined(language: str, suffixes: str, grammar: str = "", module: str = "walker") -> Extractor:
    """The extractor for a language of `extractors.outline_tier`."""
    pattern = rf"\.(?:{suffixes})"
    return Extractor(f"{language}/outline", language, pattern, f"{_OUTLINES}.{module}", grammar=grammar or language)


def _packages(reader: str, pattern: str, language: str = MANIFEST, place: str = "") -> Extractor:
    """The extractor `module.function` in `extractors.dependencies`."""
    module, function = reader.split(".")
    return Extractor(reader, language, pattern, f"extractors.dependencies.{module}", function, place=place)


_PROGRAMS = {
    **dict.fromkeys(("vue", "svelte", "astro", "angular"), "typescript"),
    "jupyter": "python",
    "erb": "ruby",
    "blade": "php",
    "razor": "csharp",
    # Languages with rules of their own. `sql/macros/program_of.sql` lists them too.
    "kotlin": "java",
    "c": "cpp",
}

# As in `Dockerfile.dev`, but not `dockerfile.go` or `Makefile.md`.
_VARIANT = (
    r"(?:(?![^/]*\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|cs|rb|pl|mdx?|rst|txt|html|json|toml|ya?ml|dockerignore"
    r"|(?:ba|z)?sh|dart|scala|exs?|lua|swift)$)"
    r"[._-][^/]*)?"
)

# As in `vite.config.ts`, `electron.vite.config.mjs`, `webpack.prod.js` and `config-overrides.js`.
_BUNDLER_CONFIG = (
    r"/(?:(?:[^/]*\.)?(?:vite|vitest|rollup|rolldown|rspack|rsbuild|esbuild|tsup|tsdown|astro|nuxt|svelte|next|vue"
    r"|craco|quasar|wxt|babel|jest)(?:\.[^/]*)?\.config(?:\.[^/]*)?|webpack(?:\.[^/]*)?|\.babelrc|config-overrides)"
    r"\.[cm]?[jt]s"
)

# As in `dev-requirements.txt`, `requirements_test.in` and `constraints.txt`.
_PIP_NAME = r"(?:[^/]*requirements|(?:[^/]*[._-])?(?:constraints|reqs)[._-])"

EXTRACTORS = (
    *_code("python", {"python": "py|pyi|pyw"},
           r"pyproject\.toml|setup\.cfg|hatch\.toml|\.?pytest\.(?:ini|toml)|tox\.ini"),
    Extractor("python/setup", "python", r"/setup\.py", "extractors.languages.python.manifests", "read_setup_script"),
    Extractor("python/init", "python", r"/__init__\.py", "extractors.languages.python.manifests", "read_package_init"),
    *_code("typescript", {"typescript": "ts|mts|cts", "tsx": "tsx", "javascript": "js|jsx|mjs|cjs"},
           r"package\.json|[tj]sconfig[^/]*\.json|lerna\.json|pnpm-workspace\.yaml|\.npmrc|\.babelrc(?:\.json)?"
           r"|(?:babel|jest)\.config\.json|jest-[\w.-]+\.json|\.mocharc\.jsonc?"),
    Extractor("typescript/bundler", "typescript", _BUNDLER_CONFIG, "extractors.languages.typescript.bundlers"),
    *_code("go", {"go": "go"}, r"go\.mod|go\.work"),
    *_code("rust", {"rust": "rs"}, r"cargo\.toml"),
    *_code("java", {"java": "java"}, r"pom\.xml|[^/]+\.gradle(?:\.kts)?"),
    Extractor("kotlin/kotlin", "kotlin", r"\.kt|(?<!\.gradle)\.kts", "extractors.code", grammar="kotlin"),
    *_code("csharp", {"csharp": "cs"}, r"[^/]+\.(?:csproj|props|targets|projitems)"),
    *_code("swift", {"swift": "swift"}, r"package(?:@swift-[\d.]+)?\.swift|project\.pbxproj"),
    *_code("c", {"c": "c"}),
    Extractor("c/header", "c", r"\.h", "extractors.languages.cpp.headers"),
    *_code("cpp", {"cpp": r"cc|cpp|cxx|c\+\+|hh|hpp|hxx|h\+\+|inl|ipp|tpp|tcc"}, r"compile_commands\.json"),
    *_code("ruby", {"ruby": "rb|rake|ru|gemspec"}),
    *_code("php", {"php": r"(?<!\.blade\.)php|phtml"}, r"composer\.json"),
    Extractor("ruby/rakefile", "ruby", "/rakefile", "extractors.code", grammar="ruby"),

    # The outline tier. `sql/macros/is_outline.sql` lists its languages too.
    _outlined("shell", "sh|bash|zsh", "bash"),
    _outlined("dart", "dart"),
    Extractor("dart/pubspec", "yaml", r"/pubspec\.yaml", f"{_OUTLINES}.dart", "read_pubspec"),
    _outlined("scala", "scala|sc"),
    _outlined("elixir", "exs?"),
    _outlined("lua", "lua"),
    _outlined("objc", "mm?", module="objc"),

    _format("codeowners", "/codeowners", place=r"^/(?:\.\./)*(?:\.github/|\.gitlab/|docs/)?[^/]*$"),
    # Deployment
    Extractor("helm/template", "yaml", r"\.ya?ml|/_.*\.tpl|/notes\.txt", "extractors.infra.helm", "read_template",
              place="/templates/"),
    _format("helm", r"/(?:chart|requirements|values(?:[.-][^/]*)?)\.ya?ml", "yaml"),
    _format("serverless", r"/serverless(?:[.-][^/]*)?\.(?:ya?ml|json)", "yaml"),
    _format("kubernetes", r"\.ya?ml", "yaml"),
    _format("kustomize", r"/kustomization(?:\.ya?ml)?", "yaml"),
    _format("compose", r"\.ya?ml", "yaml"),
    _format("cloudformation", r"\.(?:ya?ml|template)", "yaml"),
    Extractor("kubernetes/json", "json", r"\.json", "extractors.infra.kubernetes"),
    Extractor("cloudformation/json", "json", r"\.json", "extractors.infra.cloudformation"),

    # Building and CI
    _format("github_actions", r"\.ya?ml", "yaml", place=r"/(?:\.github/workflows/[^/]+|action\.ya?ml)$"),
    _format("gitlab_ci", r"\.ya?ml", "yaml"),
    _format("dockerfile", rf"/(?:(?:docker|container)file{_VARIANT}|[^/]+\.dockerfile)"),
    _format("makefile", rf"/(?:(?:gnu)?makefile{_VARIANT}|[^/]+\.mk)"),
    _format("package_json", r"/package\.json", "typescript"),
    _format("openapi", r"\.ya?ml", "yaml"),
    _format("openapi", r"\.json", "json"),
    _format("symfony", r"\.ya?ml", "yaml", place="/config/"),
    _format("symfony_xml", r"\.xml", "xml", place="/config/"),
    Extractor("typescript/base", "json", r"\.json", "extractors.languages.typescript.manifests", "read_base_config"),

    # Templates
    _embedded("vue", r"\.vue"),
    _embedded("svelte", r"\.svelte"),
    _embedded("astro", r"\.astro"),
    _embedded("angular", r"\.component\.html"),
    _embedded("jupyter", r"\.ipynb", "notebook"),
    _embedded("erb", r"\.erb"),
    _embedded("blade", r"\.blade\.php"),
    _embedded("twig", r"\.twig"),
    _embedded("razor", r"\.(?:razor|cshtml)"),
    Extractor("jinja", "jinja", r"\.(?:j2|jinja2?|djhtml|gohtml)", "extractors.templates.jinja"),
    Extractor("jinja", "jinja", r"(?:(?<!\.component)\.html?|\.xml|\.tmpl|(?<!/notes)\.txt)",
              "extractors.templates.jinja", place="/(?:templates|jinja2)/"),

    # Schemas and styles
    _format("terraform", r"\.(?:tf|tofu|tfvars)"),
    _format("sql", r"\.(?:sql|ddl|pgsql)"),
    _format("mybatis", r"\.xml", "xml", place="mapper|mybatis|dao"),
    _format("protobuf", r"\.proto"),
    _format("prisma", r"\.prisma"),
    _format("graphql", r"\.(?:graphqls?|gql)"),
    _format("css", r"\.css"),
    _format("css", r"\.scss", "scss"),

    # Dependencies. These come last, so that a manifest which a language reads too has that language.
    _packages("pyproject.read_pyproject", r"/pyproject\.toml"),
    _packages("pyproject.read_pipfile", "/pipfile"),
    _packages("setuptools.read_script", r"/setup\.py"),
    _packages("setuptools.read_config", r"/setup\.cfg"),
    _packages("requirements.read", rf"/(?={_PIP_NAME})[^/]*\.(?:txt|in|pip)|/requirements[^/]*\.lock"),
    _packages("requirements.read", rf"/(?!{_PIP_NAME}|readme|licen[cs]e|cmakelists|manifest\.)[^/]*\.(?:txt|in|pip)",
              place=r"/(?:[^/]*[._-])?(?:requirements|reqs|constraints)(?:[._-][^/]*)?/(?:[^/]*/)?[^/]*$"),
    _packages("python_locks.read_uv", r"/uv\.lock|\.py\.lock", LOCK_FILE),
    _packages("python_locks.read_poetry", r"/poetry\.lock", LOCK_FILE),
    _packages("python_locks.read_pdm", r"/pdm\.lock", LOCK_FILE),
    _packages("python_locks.read_pylock", r"/pylock(?:\.[^./]+)?\.toml", LOCK_FILE),
    _packages("python_locks.read_pipenv", r"/pipfile\.lock", LOCK_FILE),
    _packages("npm.read_package", r"/package\.json"),
    _packages("npm.read_pnpm_workspace", r"/pnpm-workspace\.yaml"),
    _packages("npm_lock.read", r"/(?:package-lock|npm-shrinkwrap)\.json", LOCK_FILE),
    _packages("pnpm_lock.read", r"/pnpm-lock\.yaml", LOCK_FILE),
    _packages("yarn_lock.read", r"/yarn\.lock", LOCK_FILE),
    _packages("bun_lock.read", r"/bun\.lock", LOCK_FILE),
    _packages("go.read", r"/go\.mod"),
    _packages("cargo.read_manifest_file", r"/cargo\.toml"),
    _packages("cargo.read_lock", r"/cargo\.lock", LOCK_FILE),
    _packages("maven.read", r"/pom\.xml"),
    _packages("gradle_files.read_script", r"/[^/]+\.gradle(?:\.kts)?"),
    _packages("gradle_files.read_properties", r"/gradle\.properties"),
    _packages("gradle_files.read_catalog", r"\.versions\.toml"),
    _packages("gradle_files.read_lock", r"[/-]gradle\.lockfile", LOCK_FILE),
    _packages("gradle_files.read_lock", r"(?<![/-]gradle)\.lockfile", LOCK_FILE, place="/dependency-locks/"),
    _packages("nuget.read_project", r"/[^/]+\.(?:(?:cs|fs|vb)proj|props|targets)"),
    _packages("nuget.read_config", r"/packages\.config"),
    _packages("nuget.read_lock", r"/packages(?:\.[^/]+)?\.lock\.json", LOCK_FILE),
    _packages("gemfile.read", r"/gemfile(?:\.next)?|/gems\.rb|\.gemfile|\.gemspec"),
    _packages("gemfile_lock.read", r"[/.]gemfile(?:\.[^/.]+)?\.lock|/gems\.locked", LOCK_FILE),
    _packages("composer.read_manifest_file", r"/composer\.json"),
    _packages("composer.read_lock", r"/composer\.lock", LOCK_FILE),
)  # fmt: skip

MAX_FILE_BYTES = 4 * 2**20
MAX_LOCK_FILE_BYTES = 64 * 2**20

LANGUAGES = frozenset(found.language for found in EXTRACTORS if found.module == "extractors.code")
OUTLINE_TIER = frozenset(found.language for found in EXTRACTORS if found.grammar and found.module.startswith(_OUTLINES))

# For files whose name does not say what they are. Discovery finds their language, which then picks the extractor.
_BY_LANGUAGE = {
    name: Extractor(f"{name}/script", name, "", "extractors.code", "extract_script")
    for name in ("python", "typescript", "ruby")
} | {"angular": _embedded("angular", ""), MANIFEST: _packages("requirements.read", "")}
_BY_LANGUAGE |= {one.language: one for one in EXTRACTORS if one.name in ("php/php", "shell/outline", "lua/outline")}

_PATTERNS = [(re.compile(f"(?:{found.pattern})$", re.IGNORECASE), found) for found in EXTRACTORS]
_ANY = re.compile("|".join(pattern.pattern for pattern, _ in _PATTERNS), re.IGNORECASE)


def matching(path: str) -> tuple[Extractor, ...]:
    """Every extractor for a path relative to the repository's root."""
    named = _matching_name(path.rpartition("/")[2])
    return tuple(found for found in named if not found.place or re.search(found.place, f"/{path}", re.IGNORECASE))


def for_file(path: str, found_language: str | None) -> tuple[Extractor, ...]:
    """Like `matching`, but also for a file of which discovery has found the language, such as a script."""
    return matching(path) or ((_BY_LANGUAGE[found_language],) if found_language in _BY_LANGUAGE else ())


def max_bytes(path: str) -> int:
    """The size above which a file is not read."""
    return MAX_LOCK_FILE_BYTES if is_lock_file(path) else MAX_FILE_BYTES


def is_lock_file(path: str) -> bool:
    named = _matching_name(path.rpartition("/")[2])
    return bool(named) and named[0].language == LOCK_FILE and bool(matching(path))


def names_packages(path: str) -> bool:
    """Whether the file is read for the table `dependencies`."""
    return any(found.module.startswith("extractors.dependencies.") for found in matching(path))


def program_of(file_language: str) -> str:
    """The language of the program that such a file is part of: `typescript` for `vue`."""
    return _PROGRAMS.get(file_language, file_language)


@lru_cache(maxsize=100_000)
def _matching_name(name: str) -> tuple[Extractor, ...]:
    rooted = f"/{name}"
    if not _ANY.search(rooted):
        return ()
    named = tuple(extractor for pattern, extractor in _PATTERNS if pattern.search(rooted))
    # No other extractor of JSON or YAML gets a lock file.
    return tuple(extractor for extractor in named if extractor.language == LOCK_FILE) or named


def module_of(language: str) -> str:
    return f"extractors.languages.{language}"


@cache
def language(name: str) -> "Language":
    description: Language = import_module(module_of(name)).LANGUAGE
    return description
