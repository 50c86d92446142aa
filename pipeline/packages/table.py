"""Builds `external_packages` from a build's nodes, edges, files and dependencies."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

import polars as pl

from pipeline.packages.cargo import Cargo
from pipeline.packages.composer import Composer
from pipeline.packages.ecosystem import Ecosystem, Package
from pipeline.packages.gems import Gems
from pipeline.packages.go import Go
from pipeline.packages.maven import Maven
from pipeline.packages.npm import Npm
from pipeline.packages.nuget import NuGet
from pipeline.packages.projects import Mention, Projects, folders_with
from pipeline.packages.python import Python

# By the language of an external node.
ECOSYSTEMS = {
    "python": Ecosystem("pypi", Python, has_search_paths=True, source_suffix=".py"),
    "typescript": Ecosystem("npm", Npm, has_search_paths=True),
    "go": Ecosystem("golang", Go),
    "rust": Ecosystem("cargo", Cargo),
    "java": Ecosystem("maven", Maven),
    "csharp": Ecosystem("nuget", NuGet),
    "php": Ecosystem("composer", Composer),
    "ruby": Ecosystem("gem", Gems, has_search_paths=True),
}
_SCHEMA = {
    **dict.fromkeys(("path", "node_hash", "module", "ecosystem", "name", "basis"), pl.String()),
    **dict.fromkeys(("status", "requirement", "version"), pl.String()),
    "manifests": pl.List(pl.String),
}
_Row = tuple[str, str, str, str, str | None, str, str, str | None, str | None, list[str]]
_FIRST_PART = re.compile(r"[./]")


def external_packages(
    nodes: pl.DataFrame, edges: pl.DataFrame, files: pl.DataFrame, dependencies: pl.DataFrame
) -> pl.DataFrame:
    externals = nodes.filter(pl.col("kind") == "external").select("node_hash", "symbol", "language")
    is_import = pl.col("edge_type") == "imports"
    end = pl.when(pl.col("edge_type") == "decorates").then("source_hash").otherwise("target_hash")
    uses = (
        edges.lazy()
        .select("path", node_hash=end, is_import=is_import)
        .join(externals.lazy(), on="node_hash")
        .group_by("language", "symbol", "node_hash")
        .agg(pl.col("is_import").any(), paths=pl.col("path").unique())
        .collect()
    )
    by_language = uses.partition_by("language", as_dict=True)
    rows = [
        row
        for language, ecosystem in ECOSYSTEMS.items()
        if (language,) in by_language
        for row in _rows(ecosystem, by_language[language,], files["path"], dependencies)
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row").sort("path", "node_hash", "name")


def _rows(ecosystem: Ecosystem, uses: pl.DataFrame, files: pl.Series, dependencies: pl.DataFrame) -> Iterator[_Row]:
    purl_type, suffix = ecosystem.purl_type, ecosystem.source_suffix
    mentions = _mentions(dependencies.filter(ecosystem=purl_type))
    packages = sorted({mention.package for mention in mentions}, key=lambda each: (each.name, each.alias or ""))
    imported = uses.filter("is_import")["symbol"]
    # An import of a file that is not code, such as a style sheet, is an external name too.
    naming = ecosystem.naming(packages, set(imported.filter(~imported.is_in(files.implode()))))
    projects = Projects(mentions, folders_with(files.filter(files.str.ends_with(suffix))) if suffix else None)
    providers, homes_of, own_names = cache(naming.providers), cache(projects.homes_of), cache(lambda: _stems(files))
    choose = cache(lambda module, homes: projects.choose_all(providers(module), homes))
    for symbol, node, paths in uses.select("symbol", "node_hash", "paths").iter_rows():
        if (module := naming.module(symbol)) is None:
            continue
        if providers(module):
            for path, choice in ((each, one) for each in paths for one in choose(module, homes_of(each))):
                if choice.manifests or naming.missing(module):
                    yield path, node, module, purl_type, choice.match.package.name, choice.match.basis, *choice[1:]
        elif missing := naming.missing(module):
            may_be_own = ecosystem.has_search_paths and _FIRST_PART.split(module.lstrip("@"))[0] in own_names()
            name, basis = (None, "guess") if may_be_own else missing
            yield from ((path, node, module, purl_type, name, basis, "undeclared", None, None, []) for path in paths)


def _mentions(dependencies: pl.DataFrame) -> list[Mention]:
    """A workspace's lock file calls direct what any member declares, so only a manifest's word counts for that."""
    installed = dependencies.filter(pl.col("role") != "constraint")
    is_manifest = pl.col("role") == "declared"
    is_direct = pl.col("is_direct").fill_null(True) & (is_manifest | ~is_manifest.any())
    rows = installed.select("path", "name", "alias", is_direct, "requirement", "resolved_version").iter_rows()
    return [Mention(path, Package(name, alias), *rest) for path, name, alias, *rest in rows]


def _stems(paths: pl.Series) -> set[str]:
    """The names of all folders and files, without suffixes."""
    return {posixpath.splitext(name)[0] for name in paths.str.split("/").explode().unique()}
