"""Checks a proof against a trusted snapshot hash. It needs no lake.

A proof lists the edges of a Merkle group by their fields, not by their hashes. So a proof of absence covers every
provenance.
"""

import re
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from pipeline.errors import InputError, UsageError
from pipeline.identity import digest
from pipeline.merkle import GROUP_PREFIX, PACKAGE_PREFIX, ROOT_PREFIX

MAX_PROOF_MIB = 256


class End(Struct, frozen=True, forbid_unknown_fields=True):
    package: str
    symbol: str
    kind: str
    attested: bool  # a listed edge touches it; without this, a misspelt name would pass for an absence

    def node_hash(self, url: str) -> str:
        return _hash("node", [url, self.package, self.symbol, self.kind])


class Group(Struct, frozen=True, forbid_unknown_fields=True):
    package: str
    edge_type: str
    edges: list[tuple[str, str, str]]  # source hash, target hash, provenance


class Proof(Struct, frozen=True, forbid_unknown_fields=True):
    snapshot_hash: str
    url: str
    source: End
    target: End
    edge_type: str
    present: bool
    packages: dict[str, str]  # every package's hash
    group_hashes: dict[str, dict[str, str]]  # for some packages, the hash of each edge type
    groups: list[Group]


def read_proof(text: str) -> Proof:
    try:
        return msgspec.json.decode(text, type=Proof)
    except msgspec.DecodeError as error:
        raise _refusal(f"it is cut short, or is not a proof: {error}") from error


def check(proof: Proof, snapshot_hash: str) -> None:
    """Raises unless the claim follows from the hash."""
    trusted = snapshot_hash.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{64}", trusted):
        raise UsageError(f"{snapshot_hash!r} is not a snapshot hash: give all 64 digits, as `codelake log` prints them")
    if proof.snapshot_hash != trusted:
        raise _refusal(f"it is about another snapshot than {trusted}")
    _check_tree(proof)
    _check_claim(proof)


def _check_tree(proof: Proof) -> None:
    if digest("snapshot", _hash(ROOT_PREFIX, _sorted_pairs(proof.packages))) != proof.snapshot_hash:
        raise _refusal("its packages do not give the snapshot hash")
    for package, hashes in proof.group_hashes.items():
        if _hash(PACKAGE_PREFIX, _sorted_pairs(hashes)) != proof.packages.get(package):
            raise _refusal(f"its groups do not give the hash of the package {package!r}")
    for group in proof.groups:
        edges = sorted(_hash("edge", [source, target, group.edge_type, how]) for source, target, how in group.edges)
        if _hash(GROUP_PREFIX, edges) != proof.group_hashes.get(group.package, {}).get(group.edge_type):
            raise _refusal(f"its {group.edge_type!r} edges of {group.package!r} do not give their group's hash")


def _check_claim(proof: Proof) -> None:
    package, edge_type = proof.source.package, proof.edge_type
    if package in proof.packages and package not in proof.group_hashes:
        raise _refusal("it leaves out the source's package")
    deciding = [group for group in proof.groups if (group.package, group.edge_type) == (package, edge_type)]
    if edge_type in proof.group_hashes.get(package, {}) and not deciding:
        raise _refusal("it leaves out the group that would hold the edge")
    ends = (proof.source.node_hash(proof.url), proof.target.node_hash(proof.url))
    if any(edge[:2] == ends for group in deciding for edge in group.edges) != proof.present:
        raise _refusal("its edges show the opposite of its claim")
    touched = {node for group in proof.groups for edge in group.edges for node in edge[:2]}
    for end, node in zip((proof.source, proof.target), ends, strict=True):
        if end.attested != (node in touched):
            raise _refusal(f"its edges do not support what it says about {end.symbol!r}")


def _sorted_pairs(hashes: dict[str, str]) -> list[str]:
    return [field for pair in sorted(hashes.items()) for field in pair]


def _hash(prefix: str, fields: Iterable[str]) -> str:
    """A NUL inside a name could pass two entries off as one, and so hide one of them."""
    fields = list(fields)
    if any("\0" in field for field in fields):
        raise _refusal("a field holds a NUL")
    return digest(prefix, "\0".join(fields))


def _refusal(reason: str) -> InputError:
    return InputError(f"the proof does not hold ({reason}): ask for a new one from `codelake prove`")
