"""Defines the facts that an extractor records about one file, and that the resolver turns into nodes and edges.

Facts depend only on the file's name and content, so they can be cached. The facts of a program are:

- `Definition`: a class, function or variable. It becomes a node unless it is hidden.
- `Expression` (see `expressions.py`): a value in a form that can be evaluated later, such as "member `add` of `cart`".
- `Reference`: a use of an expression that should become an edge, such as a call of it.
- A site: one place where a reference occurs, with its line and its enclosing definition.
- `Binding`: a name that an import or export gives to an expression.

The resolver evaluates each reference's expression across files. The outcome is the reference's resolution: a target, or
the reason why there is none. Each site then becomes an edge from its enclosing definition to that target, or a row of
`unresolved`. `writer.py` follows one call through these steps.

Other formats, such as Kubernetes manifests, have no expressions. Their definitions `Offer` a `Key`, and a `Link` names
the keys that it looks for.

Facts refer to each other by index: a scope is an index into `Facts.definitions`, where 0 is the file, and an expression
is an index into `Facts.expressions`, where 0 is "unknown". The constants here are plain integers, because enum lookups
are measurably slower.
"""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Final

from msgspec import Struct

from extractors.expressions import UNKNOWN, Expression

FILE: Final = 0


class Role:
    """How a reference uses its expression, which decides the type of the edge."""

    CALL: Final = 0
    READ: Final = 1  # `accesses_field` if the target is a field, and otherwise `references`
    EXTENDS: Final = 2
    IMPLEMENTS: Final = 3
    BASE: Final = 4  # `extends` or `implements`, depending on the target's kind
    TYPE_HINT: Final = 5
    DECORATOR: Final = 6
    THROWS: Final = 7
    IMPORT: Final = 8
    SUBMODULE: Final = 9  # an imported name, which gives `imports` only if it is a module
    RENDERS: Final = 10
    SENDS: Final = 11  # `publishes` to a channel
    RECEIVES: Final = 12  # `subscribes` to a channel
    OVERRIDES: Final = 13  # for a method of an anonymous class; the expression is a call of the inherited method
    NAMED: Final = 14  # in a string, for a framework to look up; `references` if it is a definition of the repository
    TYPE_IMPORT: Final = 15  # like `IMPORT`, but only the type checker sees it
    TYPE_SUBMODULE: Final = 16  # likewise for `SUBMODULE`
    IMPLIED: Final = 17  # a call that an operator stands for; `calls` if it is a definition of the repository


class Flag:
    """Bits of `Definition.flags`."""

    HIDDEN: Final = 1  # takes part in resolution, but does not become a node
    STATIC: Final = 2  # a member of the class, not of its instances
    PROPERTY: Final = 4  # a function that is read like a field
    ABSTRACT: Final = 8
    PARTIAL: Final = 16  # one part of a type that is declared in several places
    EXTENSION: Final = 32  # a function that may be called on its first parameter
    IMPLICIT: Final = 64  # a field that is only assigned, not declared; an inherited declaration wins over it
    TEST: Final = 128
    NO_OVERRIDE: Final = 256  # hides a same-named member of an ancestor instead of overriding it
    PROTOCOL: Final = 512  # a class that other classes implement rather than extend
    RECEIVER: Final = 1024  # the first parameter is the receiver, unless it is called on the class
    OVERLOAD: Final = 2048  # a signature that callers see in place of the implementation's
    BOTH_SIDES: Final = 4096  # a member of both the class and its instances
    ASYNC: Final = 8192  # an inferred result is wrapped in `Language.future`
    GENERATED: Final = 16384  # a compiler or a library writes it, so its lines are those of what it is made from
    TWIN: Final = 32768  # one platform's version of a declaration; it is the same thing as the others of its name
    UNLISTED: Final = 65536  # a node that no name finds, such as a function that is kept only for old binaries
    DECLARATION: Final = 1 << 20  # a prototype or an `extern`; it is a node only if nothing defines it
    INACTIVE: Final = 1 << 21  # in a branch of an `#if` that the default platform leaves out
    VIRTUAL: Final = 1 << 22  # see `Language.declares_virtual`
    EXPLICIT: Final = 1 << 23  # a constructor, conversion or enumeration that takes no part in implicit conversions
    CONSTRAINED: Final = 1 << 24  # a template that may not apply to arguments which fit its parameters
    UNLIKELY: Final = 1 << 25  # in a branch of an `#if` that a build without options leaves out


class Passing:
    """How a parameter takes its argument."""

    REQUIRED: Final = 0
    OPTIONAL: Final = 1
    VARIADIC: Final = 2  # `*args`; the parameter's `type` is that of one argument
    KEYWORDS: Final = 3  # `**kwargs`


CLASS_KINDS: Final = frozenset(
    {"class", "struct", "enum", "record", "interface", "trait", "mixin", "object", "named_type"}
)
INTERFACE_KINDS: Final = frozenset({"interface", "trait"})
FUNCTION_KINDS: Final = frozenset({"function", "method", "constructor", "macro", "lambda"})
VARIABLE_KINDS: Final = frozenset({"field", "property", "variable", "constant"})
# The other kinds are `type` (an alias), `module` (one declared inside a file), `file`, and these, which are always
# hidden:
HIDDEN_KINDS: Final = frozenset({"lambda", "impl", "namespace", "type_parameter", "block"})


class Parameter(Struct, array_like=True, gc=False):
    name: str
    type: int = UNKNOWN
    passing: int = Passing.REQUIRED
    default: int = UNKNOWN


class Definition(Struct, array_like=True, gc=False):
    """Something that the file defines. A hidden one, such as a lambda, is a scope for resolution but not a node.

    `parent` and `type_parameters` are indexes of definitions. The other numbers that name a type or value are
    expressions. Some kinds use the fields in their own way:

    - A class has its base types in `bases`. A base wrapped in `ex.ClassOf` is mixed into the class itself, as by Ruby's
      `extend`. One wrapped in `ex.Super` is searched before the class, as by Ruby's `prepend`.
    - An `impl` adds its members and bases to the type in `type`, which may be in another file.
    - A `namespace` shares its members with every namespace of the same dotted name.
    - A `type_parameter` has its bound in `type` and its default in `values`.
    """

    name: str
    kind: str
    parent: int
    start_line: int
    end_line: int
    flags: int = 0
    type: int = UNKNOWN  # as declared: a variable's type, a function's result or an alias's target
    values: list[int] = []  # what is assigned or returned
    parameters: list[Parameter] = []
    type_parameters: list[int] = []
    bases: list[int] = []
    decorators: list[int] = []
    expected: int = UNKNOWN  # the type that the context of a lambda or object literal asks for
    symbol: str = ""  # the name within the file, such as `Cart.add`; set by `symbols.name_symbols`
    # Added to the symbol if another definition has the same name: a suffix like `(String,int)`, or the prefix `self.`
    variant: str = ""
    namespace: str = ""
    signature: str = ""
    doc: str = ""
    visibility: str = "public"
    body_hash: str = ""
    complexity: int | None = None  # of a function; set by `complexity.note_complexity`


class Binding(Struct, array_like=True, gc=False):
    """A name that an import, alias or export gives to an expression. The name `*` stands for all members of `value`."""

    scope: int
    name: str
    value: int
    local: bool = True  # code in the scope can use the name
    exported: bool = False  # other files can import it


class Reference(Struct, array_like=True, frozen=True, gc=False):
    """A use of an expression that should become an edge. Equal uses share one reference, and each has its own site."""

    role: int
    expression: int
    name: str  # as written, for `unresolved`


class Key(Struct, array_like=True, frozen=True, gc=False):
    """A name by which a `Link` finds a definition, such as `Key("compose services", "db", ".")`.

    Most keys must be offered by a definition. These exist without an `Offer`:

    - `Key("file", "", path)` is a file.
    - `Key("file.ending", last parts of a path)` is any such file.
    - `Key("code", symbol, path without suffix)` or `Key("code", qualified name)` is a definition in a program.
    - `Key("folder", language or "", folder)` is every file in a folder.
    - `Key("tests.here", language, folder)` is every test file in a folder. With `"tests"`, subfolders count too.
    """

    ANYWHERE: ClassVar[str] = ""
    THIS_FILE: ClassVar[str] = "@"

    space: str  # the kind of name
    name: str
    place: str = ""  # one of the above, or a path from the file's folder (`.`, `../a`) or from the root (`/a`)


class Offer(Struct, array_like=True, gc=False):
    """Says that a definition can be found by a key."""

    definition: int
    key: Key
    leads_to: str = ""  # a folder, for the links that go `via` this key


class Link(Struct, array_like=True, gc=False):
    """A reference that finds its target by key. If several definitions offer the key, those nearest to the file win."""

    source: int  # the definition that the edge starts from
    edge_type: str
    line: int
    name: str  # as written, for `unresolved`
    keys: tuple[Key, ...] = ()  # tried in order, until one is offered
    all_keys: bool = False  # the target must offer every key, as with a label selector
    many: bool = False  # several targets each get an edge, instead of being ambiguous
    backwards: bool = False  # the edge leads from the target to `source`
    optional: bool = False  # finding nothing adds no row to `unresolved`
    otherwise: tuple[str, str] | None = None  # kind and symbol of a repository-wide node, if no key is offered
    via: Key | None = None  # places are relative to the folder that this key `leads_to`; if none, there is no link
    origin: tuple[Key, ...] = ()  # if these keys find exactly one node, it replaces `source`
    merges: bool = False  # the target file is included as text, so each file also offers the other's keys
    access: str = ""  # `read` or `write`, if the link is SQL's use of the table `name`; programs have such links too
    reason: str = "undefined_name"  # what `unresolved` says if no key is offered


class Body(Struct, array_like=True, gc=False):
    """The words in a definition's own lines, for the search index. See `extractors.bodies`."""

    definition: int
    names: str
    comments: str
    messages: str

    @classmethod
    def of(cls, definition: int, names: Iterable[str], comments: Iterable[str], messages: Iterable[str]) -> "Body":
        """The names are sorted, so that the code cannot be read from them."""
        passages = (" | ".join(dict.fromkeys(filter(None, texts))) for texts in (comments, messages))
        return cls(definition, " ".join(sorted(names)), *passages)


class Facts(Struct, array_like=True, gc=False):
    """Everything that the extractors record about one file."""

    status: str = "indexed"  # or partial, skipped, failed
    reason: str | None = None
    definitions: list[Definition] = []
    expressions: Sequence[Expression] = ()
    bindings: list[Binding] = []
    references: list[Reference] = []
    sites: bytes = b""  # int32 rows of reference, enclosing definition, line, column
    wildcard_names: list[str] | None = None  # the names that a wildcard import takes, if limited as by `__all__`
    format: str | None = None  # set if the content, and not the file's name, decides the format
    offers: list[Offer] = []
    links: list[Link] = []
    manifest: Any = None  # a parsed build manifest, for `Layout`
    bodies: list[Body] = []  # `Packed.unpack` leaves them out
    dependencies: bytes = b""  # what a manifest or lock file says of packages, packed by `extractors.dependencies`
