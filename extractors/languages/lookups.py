"""Records lookups such as `os.environ["PORT"]`, so that a later pass can find the environment variables in use.

Other subscripts are not recorded, since there are so many. The reference's expression is the pair of the table and the
key, so it never resolves to an edge by itself.
"""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import Role
from extractors.writer import FactWriter

READS, WRITES = "<lookup>", "<lookup>="  # the names of these references; no definition can have them
_TABLES = frozenset(
    {"environ", "env", "ENV", "$_ENV", "$_SERVER"}
    | {"Configuration", "configuration", "_configuration", "config", "_config"}
)


def may_be_environment(walker: FactWriter, table: int) -> bool:
    expression = walker.expressions[table]
    if type(expression) is ex.First:
        expression = walker.expressions[expression.alternatives[0]]
    if type(expression) is ex.Parameter:
        parameters = walker.definitions[expression.function].parameters
        return expression.position < len(parameters) and parameters[expression.position].name in _TABLES
    return ex.name_of(expression) in _TABLES


def note_lookup(walker: FactWriter, node: Node, table: int, key: int) -> None:
    if may_be_environment(walker, table):
        around = node.parent
        is_target = around and around.type in ("assignment", "assignment_expression") and around.child(0) == node
        walker.refer(Role.READ, walker.add(ex.Tuple((table, key))), node, WRITES if is_target else READS)
