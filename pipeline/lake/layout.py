"""The keys of a lake's store. docs/lake.md shows the layout as a whole."""

FORMAT, CATALOG, CONFIG = "format", "catalog.sql", "codelake.toml"
TABLES, PAST, BUILDS, REFS, LAYERS, RUNS, GC = "tables", "past", "builds", "refs", "layers", "runs", "gc"
OUTCOMES = "outcomes"
SYNC_FAILURES, LAST_ALERT = f"{OUTCOMES}/_syncs.json", f"{OUTCOMES}/_alert.json"  # no repository starts with `_`
FIRST_DAY = f"{OUTCOMES}/_first_day.json"
DATA_FILE = "data.parquet"
CHECKSUM_FILE = "data.sha256"  # in the format of `sha256sum -c`
TABLES_FILE = "tables.json"  # beside each data file of a layer's part: the names of all of the part's tables
PACKS = "packs"  # stands among the tables of the past, for the records of compactions


def part_folder(table: str, repo: str, part: str) -> str:
    return f"{TABLES}/{table}/repo={repo}/build={part}"


def table_key(table: str, repo: str, part: str, file: str = DATA_FILE) -> str:
    return f"{part_folder(table, repo, part)}/{file}"


def past_folder(table: str, repo: str) -> str:
    return f"{PAST}/{table}/repo={repo}"


def build_key(repo: str, build: str) -> str:
    return f"{BUILDS}/{repo}/{build}.json"


def ref_key(repo: str, name: str) -> str:
    return f"{REFS}/{repo}/{name}.json"


def history_key(repo: str) -> str:
    return ref_key(repo, "history")


def had_current_key(repo: str) -> str:
    return f"{REFS}/{repo}/has-current"


def failure_key(repo: str) -> str:
    return f"{OUTCOMES}/{repo}/failure.json"


def layer_key(scope: str, name: str) -> str:
    return f"{LAYERS}/{scope}/{name}.json"
