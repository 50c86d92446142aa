"""Compiles a MATCH to the joins, conditions and variables that it adds to a scope.

Patterns are joined outwards from their most selective node. Each condition is added as soon as its variables are bound,
so that a variable-length relationship is expanded only from nodes that can match.
"""

from dataclasses import dataclass, replace

from pipeline.query.cypher.demand import Demand
from pipeline.query.cypher.expressions import condition
from pipeline.query.cypher.statement import Scope, select
from pipeline.query.cypher.syntax import (
    CypherError,
    Expression,
    Match,
    Node,
    Pattern,
    Relationship,
    descendants,
    variables,
)
from pipeline.query.cypher.values import LIST, Value
from pipeline.query.cypher.walks import contents, number, reachable, steps, walk

_NAMING = ("node_hash", "name", "symbol", "qualified_name")


@dataclass(frozen=True)
class _Hop:
    left: str
    name: str
    right: str
    relationship: Relationship
    in_path: bool


def match(outer: Scope, clause: Match, demand: Demand) -> Scope:
    scope = _Matcher(outer, clause, demand).join()
    visible = {*outer.variables, *variables(clause.patterns)}
    return replace(scope, variables={name: value for name, value in scope.variables.items() if name in visible})


def subquery(outer: Scope, clause: Match, counts: bool) -> Value:
    """The number of matches, or whether there is one."""
    inner = match(outer, clause, Demand(repeats=counts))
    sources, conditions = inner.sources[len(outer.sources) :], inner.conditions[len(outer.conditions) :]
    if len(sources) > 1 and (nested := [test for test in conditions if "SELECT" in test]):
        # DuckDB would run a subquery in a subquery on the tables' cross product, unless they are joined first.
        joins = " AND ".join(test for test in conditions if test not in nested) or "true"
        sources, conditions = [f"{' CROSS JOIN '.join(sources)} JOIN (SELECT 1) ON {joins}"], nested
    if counts:
        return Value(f"({select(['count(*)'], sources, conditions)})", "integer")
    return Value(f"(EXISTS ({select(['1'], sources, conditions)}))", "boolean")


def _may_share_edges(one: Relationship, other: Relationship) -> bool:
    return not (one.types and other.types and set(one.types).isdisjoint(other.types))


def _conjuncts(expression: Expression) -> list[Expression]:
    if expression.form != "and":
        return [expression]
    return [part for operand in expression.operands for part in _conjuncts(operand)]


def _holds_pattern(test: Expression) -> bool:
    return any(isinstance(part, Match) for part in descendants(test))


class _Matcher:
    def __init__(self, outer: Scope, clause: Match, demand: Demand) -> None:
        self.outer, self.statement, self.demand = outer, outer.statement, demand
        self.links = [link for pattern in clause.patterns for link in pattern.relationships]
        self.scope = replace(
            outer, variables=dict(outer.variables), sources=[*outer.sources], conditions=[*outer.conditions]
        )
        self.types: dict[str, str] = {}
        self.pending = _conjuncts(clause.where) if clause.where else []
        self.hops: list[_Hop] = []
        self.paths: dict[str, tuple[str, list[_Hop]]] = {}
        self.pieces: dict[str, tuple[str, str]] = {}  # a hop's relationships, and its nodes after the leftmost
        self.unread: list[tuple[_Hop, str, bool]] = []  # walks, with their aliases and whether they went rightwards
        self.used: list[tuple[Relationship, str]] = []
        for pattern in clause.patterns:
            self._read(pattern)
        self.ranks = {name: self._rank(name) for name, kind in self.types.items() if kind == "node"}

    def _read(self, pattern: Pattern) -> None:
        nodes = [self._declare(node, "node") for node in pattern.nodes]
        hops = [
            _Hop(left, self._declare(link, LIST * bool(link.hops) + "relationship"), right, link, bool(pattern.name))
            for left, link, right in zip(nodes, pattern.relationships, nodes[1:], strict=False)
        ]
        self.hops += hops
        if pattern.name:
            self.paths[self._declare(pattern, "path")] = (nodes[0], hops)

    def _declare(self, part: Node | Relationship | Pattern, kind: str) -> str:
        name = part.name or self.statement.fresh("\0")
        earlier = self.outer.variables.get(name)
        known = self.types.get(name) or (earlier.type if earlier else kind)
        if known != kind:
            raise CypherError(part.at, f"`{name}` is already a {known}, not a {kind}")
        if kind != "node" and (name in self.types or (earlier and kind != "relationship")):
            raise CypherError(part.at, f"the {kind} `{name}` cannot be matched twice; give this one another name")
        self.types[name] = kind
        subject = (Expression(part.at, "variable", name),)
        if isinstance(part, Node) and part.labels:
            self.pending.append(Expression(part.at, "labelled", part.labels, subject))
        if not isinstance(part, Pattern) and not kind.startswith(LIST):
            for key, wanted in part.properties:
                lookup = Expression(part.at, "property", key, subject)
                self.pending.append(Expression(part.at, "binary", "=", (lookup, wanted)))
        return name

    def _rank(self, name: str) -> int:
        """Estimates how selective a node variable is. It only decides the order of the joins."""
        rank = 4 if name in self.outer.variables else 0
        for test in self.pending:
            if variables(test) & set(self.types) == {name}:
                keys = {side.value for side in test.operands if side.form == "property"}
                is_named = test.form == "binary" and test.value in ("=", "in") and not keys.isdisjoint(_NAMING)
                rank = max(rank, 5 if is_named else 1 if test.form == "labelled" or "is_test" in keys else 3)
        return rank

    def join(self) -> Scope:
        bound = self.scope.variables
        self.scope.conditions.extend(f"{bound[name].identity} IS NOT NULL" for name in self.ranks if name in bound)
        while True:
            self._add_ready_conditions()
            free = [name for name in self.ranks if name not in bound]
            if near := [hop for hop in self.hops if hop.left in bound or hop.right in bound]:
                hop = min(near, key=lambda hop: hop.relationship.hops is not None)
                self.hops.remove(hop)
                self._follow(hop)
            elif free:
                self._node(max(free, key=self.ranks.__getitem__))
            elif self.unread:
                self._read_contents(*self.unread.pop())
            else:
                return self.scope

    def _add_ready_conditions(self) -> None:
        """Add the paths and conditions whose parts are all bound."""
        bound = self.scope.variables
        for name, (first, hops) in self.paths.items():
            if name not in bound and first in bound and all(hop.name in self.pieces for hop in hops):
                links = ", ".join(["[]", *(self.pieces[hop.name][0] for hop in hops)])
                nodes = ", ".join([f"[{bound[first].sql}]", *(self.pieces[hop.name][1] for hop in hops)])
                bound[name] = Value(f"{{'nodes': list_concat({nodes}), 'relationships': list_concat({links})}}", "path")
        waiting, tests, self.pending = set(self.types) - set(bound), self.pending, []
        for test in sorted(tests, key=_holds_pattern):  # a pattern's walk starts only from rows that pass the rest
            if variables(test) & waiting:
                self.pending.append(test)
            else:
                self.scope.conditions.append(condition(self.scope, test))

    def _node(self, name: str) -> Value:
        if name not in self.scope.variables:
            alias = self.statement.fresh("node")
            self.scope.sources.append(f"nodes AS {alias}")
            self.scope.variables[name] = self.statement.entity("node", alias)
        return self.scope.variables[name]

    def _follow(self, hop: _Hop) -> None:
        scope, link = self.scope, hop.relationship
        from_left = max((hop.left, hop.right), key=lambda end: (end in scope.variables, self.ranks[end])) == hop.left
        start, end, direction = (hop.left, hop.right, 1) if from_left else (hop.right, hop.left, -1)
        tail, alias = scope.variables[start], self.statement.fresh("link")
        if link.hops is None:
            scope.sources.append(f"{steps(link, direction * link.direction)} AS {alias}")
            scope.conditions.extend([f"{alias}.tail = {tail.identity}", f"{alias}.head = {self._node(end).identity}"])
            edge = self.statement.entity("relationship", alias)
            if scope.variables.setdefault(hop.name, edge) is not edge:
                scope.conditions.append(f"{edge.identity} = {scope.variables[hop.name].identity}")
            self.pieces[hop.name] = (f"[{edge.sql}]", f"[{scope.variables[hop.right].sql}]")
            self._keep_apart(link, edge.identity)
            return
        seeds = select([f"DISTINCT {number(tail.identity)} AS seed"], scope.sources, scope.conditions)
        is_read = hop.in_path or link.name is not None
        if is_read or self._needs_every_path(link):
            table = walk(self.statement, link, direction * link.direction, seeds, visits=is_read)
        else:
            table = reachable(self.statement, link, direction * link.direction, seeds)
        scope.sources.append(f"{table} AS {alias}")
        ends = [f"{alias}.tail = {number(tail.identity)}", f"{alias}.head = {number(self._node(end).identity)}"]
        scope.conditions.extend([*ends, f"{alias}.depth >= {link.hops[0]}"])
        self._keep_apart(link, f"{alias}.trail")
        if is_read:
            self.unread.append((hop, alias, from_left))

    def _read_contents(self, hop: _Hop, alias: str, from_left: bool) -> None:
        scope = self.scope
        paths = select([f"DISTINCT {alias}.tail, {alias}.trail, {alias}.visited"], scope.sources, scope.conditions)
        if self.demand.rows is not None and not self.pending:
            paths += f"\n  LIMIT {self.demand.rows}"
        table = contents(self.statement, paths)
        scope.sources.append(table)
        scope.conditions.extend(f"{table}.{key} = {alias}.{key}" for key in ("tail", "trail"))
        links, nodes = (
            f"{table}.{column}" if from_left else f"list_reverse({table}.{column})"
            for column in ("relationships", "nodes")
        )
        scope.variables[hop.name] = Value(links, LIST + "relationship")
        self.pieces[hop.name] = (links, f"{nodes}[2:]")

    def _needs_every_path(self, link: Relationship) -> bool:
        """Whether all paths must be listed. Shortest paths may be too short, or cross one undirected edge twice."""
        least = link.hops[0] if link.hops else 1
        rivals = [other for other in self.links if other is not link and _may_share_edges(link, other)]
        return self.demand.repeats or bool(rivals) or least > (1 if link.direction else 0)

    def _keep_apart(self, link: Relationship, edges: str) -> None:
        """No edge is used twice within one MATCH."""
        for other, taken in self.used:
            if not _may_share_edges(link, other):
                continue
            if link.hops or other.hops:
                ours, theirs = (
                    sql if part.hops else f"[{number(sql)}]" for part, sql in ((link, edges), (other, taken))
                )
                self.scope.conditions.append(f"NOT list_has_any({ours}, {theirs})")
            else:
                self.scope.conditions.append(f"{edges} <> {taken}")
        self.used.append((link, edges))
