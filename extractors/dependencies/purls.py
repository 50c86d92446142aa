"""Makes package URLs."""

from functools import lru_cache

from packageurl import PackageURL


@lru_cache(maxsize=50_000)
def package_url(ecosystem: str, name: str, version: str | None) -> str:
    namespace, _, last = name.rpartition(":" if ecosystem == "maven" else "/")
    try:
        return PackageURL(ecosystem, namespace or None, last, version).to_string()
    except (ValueError, TypeError):  # the name is blank, or ends in its separator
        return f"pkg:{ecosystem}/"
