"""A repository's code as the rules see it: the dependencies that are written in it, and what a selector matches.

Each end of a dependency is a *unit*: a file, an external name, or something that is spread over files, such as a Go
package or a partial class. A spread unit belongs to a selector if all of its files do.
"""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import polars as pl

from extractors.facts import CLASS_KINDS
from extractors.traversal import reachable
from pipeline.build.layers.cross_repo_edges import Linker
from pipeline.build.layers.cross_repo_names import Match
from pipeline.lake.frames import declared
from pipeline.lake.lake import Lake
from pipeline.lake.reading import scan
from pipeline.rules.definitions import EDGE_TYPES
from pipeline.rules.selectors import Selector

_GUESSED = ("ast_inferred", "type_hint_resolved", "interface_type_hint_propagation")
_IMPLICIT = r"^(?:builtins?|java\.lang)\."  # the code writes `eval`, and its node is `builtins.eval`
_NODE = ("repo", "node_hash", "symbol", "qualified_name", "kind", "language", "path", "is_test")


class Code:
    def __init__(self, lake: Lake, repo: str, builds: Mapping[str, str], imported: Sequence[Match]) -> None:
        """`builds` has the repository's own, and those that provide the names that it has `imported`."""
        self.repo, self._lake, self._builds, self._imported = repo, lake, builds, imported
        self._scan = cache(lambda table, repo: scan(lake, table, repo, builds[repo]).with_columns(repo=pl.lit(repo)))
        self.files_of = cache(self._files_of)
        self.units_of = cache(self._units_of)

    def _of_all(self, table: str) -> pl.LazyFrame:
        return pl.concat(self._scan(table, repo) for repo in self._builds)

    @cached_property
    def _nodes(self) -> pl.DataFrame:
        nodes = self._of_all("nodes").select(_NODE).collect()
        is_misnamed = (pl.col("repo") == self.repo) & pl.col("path").is_in(self._imported_tests(nodes))
        return nodes.with_columns(pl.col("is_test") & ~is_misnamed.fill_null(value=False))

    def _imported_tests(self, nodes: pl.DataFrame) -> list[str]:
        """The files that are named like tests, such as `ab_test.py`, but that other code imports."""
        own = nodes.filter(repo=self.repo)
        tests = own.filter("is_test", kind="file").select(target_hash="node_hash", imported="path")
        imports = self._scan("edges", self.repo).filter(edge_type="imports").collect().join(tests, on="target_hash")
        imports = imports.join(own.select("is_test", source_hash="node_hash"), on="source_hash")
        by_file = dict(imports.group_by("path").agg("imported").iter_rows())
        return list(reachable(imports.filter(~pl.col("is_test"))["imported"], lambda path: by_file.get(path, ())))

    @cached_property
    def _unread(self) -> pl.DataFrame:
        """The external names that stand for files here: a JSON file, or a generated module in a Python package."""
        externals = self._nodes.filter(kind="external", repo=self.repo).select("symbol", "language", unit="node_hash")
        listed = self._scan("files", self.repo).select(symbol="path", path="path").collect()
        modules = self._files.filter(repo=self.repo, language="python").select(
            package=pl.when(pl.col("path").str.ends_with("/__init__.py"))
            .then("qualified_name")
            .otherwise(pl.col("qualified_name").str.extract(r"^(.*)\.")),
            folder=pl.col("path").str.extract(r"^(.*)/"),
        )
        parts = pl.col("symbol").str.extract_groups(r"^(?<package>.*)\.(?<module>[^.]*)$")
        imported = self._scan("edges", self.repo).filter(edge_type="imports").select(unit="target_hash").collect()
        in_packages = (
            externals.filter(language="python")
            .join(imported, on="unit", how="semi")
            .select("unit", "symbol", parts.struct.unnest())
            .join(modules.drop_nulls().unique(), on="package")
            .select("unit", "symbol", path=pl.format("{}/{}.py", "folder", "module"))
        )
        found = pl.concat(
            [externals.join(listed, on="symbol").drop("language").select(in_packages.columns), in_packages]
        )
        return found.sort("path").unique("unit", keep="first")

    @cached_property
    def _files(self) -> pl.DataFrame:
        return self._nodes.filter(kind="file").rename({"node_hash": "unit"})

    @cached_property
    def _definitions(self) -> pl.DataFrame:
        """Each node with each `file` that defines it."""
        places = self._of_all("definitions").select("repo", "node_hash", "path").unique().collect()
        return places.join(self._files.select("repo", "path", file="unit"), on=["repo", "path"]).drop("repo", "path")

    @cached_property
    def _spread(self) -> pl.DataFrame:
        """Each spread `unit` with each of its files."""
        is_file, name = pl.col("kind") == "file", pl.col("qualified_name")
        code = self._nodes.filter(~pl.col("is_test"), is_file | pl.col("kind").is_in(CLASS_KINDS))
        code = code.join(self._definitions, on="node_hash", how="left").with_columns(
            file=pl.coalesce("file", "node_hash"),
            package=pl.when(is_file).then(name).otherwise(name.str.strip_suffix(pl.format(".{}", "symbol"))),
        )
        packages = self._nodes.filter(pl.col("path").is_null(), kind="package")
        in_packages = packages.select("repo", "language", unit="node_hash", package="symbol").join(
            code, on=["repo", "language", "package"]
        )
        reopened = self._definitions.filter(pl.col("node_hash").is_duplicated()).rename({"node_hash": "unit"})
        return pl.concat([in_packages.select("unit", "file").unique(), reopened])

    @cached_property
    def _package_names(self) -> pl.DataFrame:
        """A file has its module's name. Where files are not modules, as in Java, it has the names of its types."""
        is_module = pl.col("qualified_name") != pl.col("path")
        types = self._nodes.filter(pl.col("kind").is_in(CLASS_KINDS)).join(self._definitions, on="node_hash")
        of_types = types.select(unit="file", name="qualified_name").join(
            self._files.filter(~is_module), on="unit", how="semi"
        )
        return pl.concat([self._files.filter(is_module).select("unit", name="qualified_name"), of_types])

    @cached_property
    def _owners(self) -> pl.DataFrame:
        owned = self._of_all("edges").filter(edge_type="owned_by").select(unit="source_hash", node_hash="target_hash")
        return owned.collect().join(self._nodes, on="node_hash").select("unit", name="symbol")

    def _names(self, selector: Selector) -> pl.DataFrame:
        match selector.kind:
            case "path":
                own = self._files.filter(repo=self.repo)
                return pl.concat(files.select("unit", name="path") for files in (own, self._unread))
            case "repo":
                return self._files.select("unit", name=pl.format("{}/{}", "repo", "path"))
            case "package":
                return pl.concat([self._package_names, self._unread.select("unit", name="symbol")])
            case "team":
                return self._owners
        externals = self._nodes.filter(kind="external", repo=self.repo).select(unit="node_hash", name="qualified_name")
        return pl.concat([externals, externals.with_columns(pl.col("name").str.replace(_IMPLICIT, ""))])

    def _matches(self, selector: Selector) -> pl.DataFrame:
        member = pl.col("name").str.extract(selector.regex)
        return self._names(selector).select("unit", member=member).drop_nulls().unique()

    def _files_of(self, selector: Selector) -> pl.DataFrame:
        """The files that a selector matches, each with its `member`."""
        return self._matches(selector).join(self._files.select("unit", "repo", "path", "is_test"), on="unit")

    def _units_of(self, selector: Selector) -> pl.DataFrame:
        """Each `unit` that a selector matches, with its `member`."""
        matches = self._matches(selector)
        spread = (
            self._spread.with_columns(files=pl.len().over("unit"))
            .join(matches.rename({"unit": "file"}), on="file")
            .filter(pl.len().over("unit", "member") == pl.col("files"))
        )
        return pl.concat([matches, spread.select("unit", "member").unique()])

    @cached_property
    def uses(self) -> pl.DataFrame:
        """Each site of a dependency, from the unit `user` to the unit `used`. A derived edge has no site."""
        links = Linker(self._lake, self._builds).tables(self.repo, list(self._imported)) if self._imported else {}
        edges, sites = (
            pl.concat(
                [self._scan(name, self.repo).drop("repo"), declared(name, links.get(f"cross_repo_{name}")).lazy()]
            )
            for name in ("edges", "sites")
        )
        is_backwards = pl.col("edge_type") == "decorates"
        written = edges.filter(pl.col("edge_type").is_in(EDGE_TYPES), ~pl.col("provenance").is_in(_GUESSED)).select(
            "edge_hash",
            "edge_type",
            is_type_only=pl.col("provenance") == "type_only",
            source_hash=pl.when(is_backwards).then("target_hash").otherwise("source_hash"),
            target_hash=pl.when(is_backwards).then("source_hash").otherwise("target_hash"),
        )
        files = self._files.filter(repo=self.repo).select("path", "language", user="unit", in_test_file="is_test")
        sources = self._nodes.select("is_test", source_hash="node_hash", symbol="symbol", kind="kind")
        return (
            written.join(sites, on="edge_hash")
            .join(files.lazy(), on="path")
            .join(sources.lazy(), on="source_hash")
            .join(self._targets().lazy(), on="target_hash")
            .filter(pl.col("user") != pl.col("used"), ~_is_detour())
            .select(
                *("user", "used", "path", "line", "language", "edge_type", "is_type_only"),
                *("target", "target_repo", "target_path"),
                source=pl.when(pl.col("kind").is_in(["file", "package"])).then("path").otherwise("symbol"),
                is_test=pl.col("is_test") | pl.col("in_test_file"),
            )
            .collect()
        )

    def _targets(self) -> pl.DataFrame:
        files = self._files.select("repo", "path", file="unit")
        is_own_unit = pl.col("file").is_null() | pl.col("node_hash").is_in(self._spread["unit"].implode())
        is_own = (pl.col("kind") != "external") | pl.col("node_hash").is_in(self._unread["unit"].implode())
        return self._nodes.join(files, on=["repo", "path"], how="left").select(
            target_hash="node_hash",
            used=pl.when(is_own_unit).then("node_hash").otherwise("file"),
            target="symbol",
            target_repo=pl.when(is_own).then("repo"),
            target_path="path",
        )


def _is_detour() -> pl.Expr:
    """Python's `from shop import cart` also has an edge to the package, although it needs only the submodule."""
    is_import, target = pl.col("edge_type") == "imports", pl.col("target_path")
    depth = target.str.strip_suffix("/__init__.py").str.count_matches("/", literal=True)
    deepest = target.sort_by(pl.when(is_import).then(depth).fill_null(-1), target).last().over("path", "line")
    is_above = (deepest != target) & deepest.str.starts_with(target.str.strip_suffix("__init__.py"))
    return (is_import & target.str.ends_with("/__init__.py") & is_above).fill_null(value=False)
