"""The one vocabulary that every extractor speaks, and that the resolver reads.

Facts depend on a file's content alone. They point at each other by position: a *scope* is an index
into `Facts.definitions` (0 is the file), an *expression* an index into `Facts.expressions` (0 is
"unknown"). The constants are plain integers because enum lookups show in the profile.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Final

from msgspec import Struct

from extractors.expressions import UNKNOWN, Expression

FILE: Final = 0


class Op:
    """An expression's first item; the comment gives the rest.

    A type is an expression too: the one whose value is an instance of that type. So `x: Cart` and
    `x = Cart()` both bind `x` to an expression that evaluates to a `Cart`.
    """

    UNKNOWN: Final = 0
    NAME: Final = 1  # scope, name, Space: a name that is no local variable
    MEMBER: Final = 2  # owner, name, Space
    DEFINITION: Final = 3  # definition of this file
    MODULE: Final = 4  # specifier as written
    PARAMETER: Final = 5  # function, position
    CALL: Final = 6  # callee, arguments, keywords (of the last arguments), type arguments, line, column
    INDEX: Final = 7  # owner, key; a SPREAD key stands for any member
    THIS: Final = 8  # class or impl: the receiver, which may be of a subclass
    SUPER: Final = 9  # receiver, class: the receiver, seen from after that class
    INSTANCE: Final = 10  # class, type arguments, and for a typed local variable the call that fills it
    CLASS_OF: Final = 11  # instance: the class object, the inverse of INSTANCE
    UNION: Final = 12  # alternatives
    TUPLE: Final = 13  # items, and their names if they have any
    SIGNATURE: Final = 14  # parameter types, result type: a function type
    THROUGH: Final = 15  # value, member: the member's result if the value has it, else the value
    EXPECTED: Final = 16  # call, position: the type that the callee declares for that argument
    LITERAL: Final = 17  # built-in type's name, text (or None where the value does not matter)
    TEMPLATE: Final = 18  # parts: an interpolated or concatenated string
    SEQUENCE: Final = 19  # built-in type's name, items: a list, set or array literal
    MAPPING: Final = 20  # built-in type's name, keys, values: a dictionary or object literal
    SPREAD: Final = 21  # value: an argument or item that stands for any number of them
    FIRST: Final = 22  # alternatives: the first that resolves
    WITHOUT: Final = 23  # value, type: the value's alternatives that are not of that type
    ONLY: Final = 24  # value, type: the value's alternatives that are of that type, or else the type


class Role:
    """Why an expression is mentioned, which decides the edge that its target gets."""

    CALL: Final = 0
    READ: Final = 1  # `accesses_field` or `references`, by what it reaches
    EXTENDS: Final = 2
    IMPLEMENTS: Final = 3
    BASE: Final = 4  # `extends` or `implements`, by what it reaches
    TYPE_HINT: Final = 5
    DECORATOR: Final = 6
    THROWS: Final = 7
    IMPORT: Final = 8
    SUBMODULE: Final = 9  # an imported name: `imports` only if it turns out to be a module
    RENDERS: Final = 10
    SENDS: Final = 11  # `publishes` to a channel
    RECEIVES: Final = 12  # `subscribes` to a channel
    OVERRIDES: Final = 13  # by a method of a class that is no node: a call of the inherited method


class Flag:
    """Bits of `Definition.flags`."""

    HIDDEN: Final = 1  # takes part in resolution, but is no node
    STATIC: Final = 2  # a member of the class, not of its instances
    PROPERTY: Final = 4  # a function whose result is had by reading it
    ABSTRACT: Final = 8
    PARTIAL: Final = 16  # one part of a type that is declared in several places
    EXTENSION: Final = 32  # a function that may be called on its first parameter
    IMPLICIT: Final = 64  # a field that exists by assignment; an inherited declaration wins over it
    TEST: Final = 128
    NO_OVERRIDE: Final = 256  # hides a same-named member of an ancestor instead of overriding it
    PROTOCOL: Final = 512  # a class that other classes implement rather than extend
    RECEIVER: Final = 1024  # the first parameter is the receiver, unless it is called on the class
    OVERLOAD: Final = 2048  # a signature that callers see in place of the implementation's
    BOTH_SIDES: Final = 4096  # a member of the class and of its instances
    ASYNC: Final = 8192  # an inferred result is wrapped in `Language.future`


class Passing:
    """How a parameter takes its argument."""

    REQUIRED: Final = 0
    OPTIONAL: Final = 1
    VARIADIC: Final = 2  # `type` is that of one argument
    KEYWORDS: Final = 3


CLASS_KINDS: Final = frozenset(
    {"class", "struct", "enum", "record", "interface", "trait", "mixin", "object", "named_type"}
)
INTERFACE_KINDS: Final = frozenset({"interface", "trait"})
FUNCTION_KINDS: Final = frozenset({"function", "method", "constructor", "macro", "lambda"})
VARIABLE_KINDS: Final = frozenset({"field", "property", "variable", "constant"})
# Also: `type` (an alias), `module` (inline), `file`, and these, which are never nodes:
HIDDEN_KINDS: Final = frozenset({"lambda", "impl", "namespace", "type_parameter", "block"})


class Parameter(Struct, array_like=True, gc=False):
    name: str
    type: int = UNKNOWN
    passing: int = Passing.REQUIRED
    default: int = UNKNOWN


class Definition(Struct, array_like=True, gc=False):
    """A named thing, or a hidden scope.

    `bases` are types; one wrapped in `ex.ClassOf` is mixed into the class rather than its instances;
    one wrapped in `ex.Super` stands before the class in lookups.
    An `impl` lends its members and bases to the type in `type`, from any file. A `namespace` pools
    its members with every namespace of that dotted name. A `type_parameter` has its bound in `type`
    and its default in `values`.
    """

    name: str
    kind: str
    parent: int
    start_line: int
    end_line: int
    flags: int = 0
    type: int = UNKNOWN  # as declared: a variable's, a function's result, an alias's target
    values: list[int] = []  # what is assigned or returned
    parameters: list[Parameter] = []
    type_parameters: list[int] = []
    bases: list[int] = []
    decorators: list[int] = []
    expected: int = UNKNOWN  # the type that the context of a lambda or object literal asks for
    symbol: str = ""
    variant: str = ""  # the suffix that tells it from a namesake, such as `(String,int)`; `self.` is a prefix
    namespace: str = ""
    signature: str = ""
    doc: str = ""
    visibility: str = "public"
    body_hash: str = ""


class Binding(Struct, array_like=True, gc=False):
    """A name that is no definition: an import, alias or export. `*` takes every name of `value`."""

    scope: int
    name: str
    value: int
    local: bool = True
    exported: bool = False


class Reference(Struct, array_like=True, frozen=True, gc=False):
    """A mention of an expression that should become an edge. Equal mentions share one, and each has a site."""

    role: int
    expression: int
    name: str  # as written, for `unresolved`


class Key(Struct, array_like=True, frozen=True, gc=False):
    """A name that files of a format meet on. Some spaces exist without being offered:

    `Key("file", "", path)` is a file's node, and `Key("code", symbol, path without suffix)` or
    `Key("code", qualified name)` a definition in a program. `Key("folder", language or "", folder)` is each
    file of a folder, `Key("tests.here", language, folder)` each test file, and `tests` also those below it.
    """

    ANYWHERE: ClassVar[str] = ""
    THIS_FILE: ClassVar[str] = "@"

    space: str
    name: str
    place: str = ""  # one of the above, or a path from the file's folder (`.`, `../a`) or from the root (`/a`)


class Offer(Struct, array_like=True, gc=False):
    definition: int
    key: Key
    leads_to: str = ""  # a folder, for the links that go `via` this key


class Link(Struct, array_like=True, gc=False):
    """A reference by key. Of several definitions that offer it, those nearest to the file count."""

    source: int
    edge_type: str
    line: int
    name: str  # as written, for `unresolved`
    keys: tuple[Key, ...] = ()  # the first that is offered decides
    all_keys: bool = False  # the target must offer every key, as with a label selector
    many: bool = False  # several targets each get an edge, instead of being ambiguous
    backwards: bool = False  # the edge leads from the target to `source`
    optional: bool = False  # finding nothing is no fault
    otherwise: tuple[str, str] | None = None  # kind and symbol of a repository-wide node, if no key is offered
    via: Key | None = None  # places start from the folder that this key leads to; without one, there is no link
    origin: tuple[Key, ...] = ()  # what these keys reach, if it is one node, stands in for `source`
    merges: bool = False  # the target file is included as text: both files answer to each other's keys


class Facts(Struct, array_like=True, gc=False):
    """Everything known of one file."""

    status: str = "indexed"  # or partial, skipped, failed
    reason: str | None = None
    definitions: list[Definition] = []
    expressions: Sequence[Expression] = ()
    bindings: list[Binding] = []
    references: list[Reference] = []
    sites: bytes = b""  # int32 rows of reference, enclosing definition, line, column
    wildcard_names: list[str] | None = None  # where the file limits what a wildcard import takes
    format: str | None = None  # where the content, not the name, says what the file is
    offers: list[Offer] = []
    links: list[Link] = []
    manifest: Any = None  # a parsed build manifest, for `Layout`
