"""The kinds of expression that walkers write and the resolver evaluates. Import the module as `ex`.

Each file has one list of expressions, and they refer to each other by their index in it. `cart.add(1)` is four entries:

    1  Name(scope=0, name="cart")
    2  Member(owner=1, name="add")
    3  Literal(type_name="int", text="1")
    4  Call(callee=2, arguments=(3,))

A type is written as the expression whose value is an instance of that type. So `x: Cart` and `x = Cart()` both bind
`x` to something that evaluates to a `Cart`.

A field's annotation says what the number in it refers to, and `operands` reads those annotations. A new kind therefore
needs only its class here, an entry in `Expression`, and a rule in `pipeline/resolve/evaluator.py`.
"""

from enum import Enum
from functools import cache
from typing import Annotated, Final, final, get_args, get_type_hints

from msgspec import Struct


class Operand(Enum):
    """What a field of an expression holds."""

    EXPRESSION = "the index of an expression"
    EXPRESSIONS = "several such indexes"
    DEFINITION = "the index of a definition of the same file"
    CONSTANT = "a name, a text or a number"
    NOTE = "something that does not change the expression's value, such as its line"


ExpressionId = Annotated[int, Operand.EXPRESSION]
ExpressionIds = Annotated[tuple[int, ...], Operand.EXPRESSIONS]
DefinitionId = Annotated[int, Operand.DEFINITION]
Note = Annotated[int, Operand.NOTE]

NO_LABEL: Final = "_"  # with `Language.argument_labels`, the keyword of an argument that has no label
TRAILING: Final = "{}"  # the keyword of a lambda after a call's parentheses, which goes to the last parameter
UNKNOWN: Final = 0  # the index of `Unknown()`, which starts every file's list


class Space:
    """Which definitions a name prefers where a type, a method and a field may share it."""

    VALUE: Final = 0
    CALLED: Final = 1
    TYPE: Final = 2
    ASSIGNED: Final = 3  # like `VALUE`, where a setter may stand for a property


class _Kind(Struct, array_like=True, frozen=True, gc=False):
    """Tags are small integers, which keeps the cached facts small."""


@final
class Unknown(_Kind, tag=0, frozen=True):
    """Syntax that the walker does not model."""


@final
class Name(_Kind, tag=1, frozen=True):
    """A name that is not a local variable, looked up from `scope` outwards."""

    scope: DefinitionId
    name: str
    space: int = Space.VALUE


@final
class Member(_Kind, tag=2, frozen=True):
    """`owner.name`. Where the extensions in sight decide what it means, `scope` says where it is written."""

    owner: ExpressionId
    name: str
    space: int = Space.VALUE
    scope: DefinitionId = 0


@final
class Defined(_Kind, tag=3, frozen=True):
    """A definition of this file used as a value, such as a lambda or an object literal."""

    definition: DefinitionId


@final
class Module(_Kind, tag=4, frozen=True):
    """An imported module. `form` is what the language's `Layout` needs to know of how the import is written."""

    specifier: str
    form: str = ""


@final
class Parameter(_Kind, tag=5, frozen=True):
    """The value that a function receives for one of its parameters."""

    function: DefinitionId
    position: int


@final
class Call(_Kind, tag=6, frozen=True):
    """`keywords` name the last arguments. A call that syntax only implies, such as a loop's `next`, has line 0."""

    callee: ExpressionId
    arguments: ExpressionIds = ()
    keywords: tuple[str, ...] = ()
    type_arguments: ExpressionIds = ()
    line: Note = 0
    column: Note = 0
    is_awaited: bool = False  # set only where overloads may differ in `async` alone

    @property
    def positional(self) -> tuple[int, ...]:
        return self.arguments[: len(self.arguments) - len(self.keywords)]


@final
class Index(_Kind, tag=7, frozen=True):
    """`owner[key]`. A `Spread` as the key stands for any member."""

    owner: ExpressionId
    key: ExpressionId


@final
class This(_Kind, tag=8, frozen=True):
    """The receiver of a method of `cls`, which is a class or an `impl`. It may be an instance of a subclass.

    If `cls` is a lambda, it is the innermost implicit receiver there.
    """

    cls: DefinitionId


@final
class Super(_Kind, tag=9, frozen=True):
    """`receiver`, with its members looked up in the ancestors that come after `cls`."""

    receiver: ExpressionId
    cls: DefinitionId


@final
class Instance(_Kind, tag=10, frozen=True):
    """An instance of a class. For a local variable with a declared type, `initializer` is the call that fills it."""

    cls: ExpressionId
    type_arguments: ExpressionIds = ()
    initializer: Note = UNKNOWN


@final
class ClassOf(_Kind, tag=11, frozen=True):
    """The class object of an instance: the inverse of `Instance`."""

    instance: ExpressionId


@final
class Union(_Kind, tag=12, frozen=True):
    """Any one of the alternatives."""

    alternatives: ExpressionIds


@final
class Tuple(_Kind, tag=13, frozen=True):
    """A fixed number of items, with their names where the language has named tuples."""

    items: ExpressionIds
    names: tuple[str, ...] = ()


@final
class Signature(_Kind, tag=14, frozen=True):
    """A function type."""

    parameters: ExpressionIds
    result: ExpressionId
    has_receiver: bool = False  # the first parameter is a lambda's `this`


@final
class Through(_Kind, tag=15, frozen=True):
    """The result of `value.member()` if the value has that member, and otherwise the value. `await` is one."""

    value: ExpressionId
    member: str


@final
class Expected(_Kind, tag=16, frozen=True):
    """The type that the callee declares for one argument of a call."""

    call: ExpressionId
    position: int


@final
class Literal(_Kind, tag=17, frozen=True):
    """A value of a built-in type. `text` is None where the value does not matter or is too long."""

    type_name: str
    text: str | None = None


@final
class Template(_Kind, tag=18, frozen=True):
    """An interpolated or concatenated string."""

    parts: ExpressionIds


@final
class Sequence(_Kind, tag=19, frozen=True):
    """A list, set or array literal of a built-in type."""

    type_name: str
    items: ExpressionIds


@final
class Mapping(_Kind, tag=20, frozen=True):
    """A dictionary literal of a built-in type."""

    type_name: str
    keys: ExpressionIds
    values: ExpressionIds


@final
class Spread(_Kind, tag=21, frozen=True):
    """An argument or item that stands for any number of them, such as `*args`."""

    value: ExpressionId


@final
class First(_Kind, tag=22, frozen=True):
    """The first of the alternatives that resolves."""

    alternatives: ExpressionIds


@final
class Without(_Kind, tag=23, frozen=True):
    """The alternatives of `value` that are not of `of_type`, as after a failed `isinstance`."""

    value: ExpressionId
    of_type: ExpressionId


@final
class Only(_Kind, tag=24, frozen=True):
    """The alternatives of `value` that are of `of_type`, or `of_type` itself if there are none."""

    value: ExpressionId
    of_type: ExpressionId


Expression = (
    Unknown | Name | Member | Defined | Module | Parameter | Call | Index | This | Super | Instance | ClassOf | Union
    | Tuple | Signature | Through | Expected | Literal | Template | Sequence | Mapping | Spread | First | Without | Only
)  # fmt: skip
KINDS: Final[tuple[type[Expression], ...]] = get_args(Expression)


@cache
def operands(kind: type[Expression]) -> tuple[Operand, ...]:
    """What each field of a kind holds, for code that treats all kinds alike."""
    hints = get_type_hints(kind, include_extras=True)
    return tuple(getattr(hints[name], "__metadata__", (Operand.CONSTANT,))[0] for name in kind.__struct_fields__)


def is_literal(expression: Expression, *type_names: str) -> bool:
    return type(expression) is Literal and expression.type_name in type_names


def text_of(expression: Expression) -> str | None:
    """The text of a literal, if the expression is one and its text was kept."""
    return expression.text if type(expression) is Literal else None


def name_of(expression: Expression) -> str | None:
    """The last name that the expression spells: `b` for both `b` and `a.b`."""
    return expression.name if type(expression) is Name or type(expression) is Member else None
