"""Defines what a language tells the resolver about itself: its rules (`Language`) and its modules (`Layout`)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal

from extractors.facts import Facts

if TYPE_CHECKING:
    from extractors.complexity import Decisions
    from extractors.writer import FactWriter, Handlers

USING = "<using>"  # with `Language.includes_text`, the name of a binding that brings all members of a namespace


class Inclusion:
    """How close another file is to a file, where files include each other as text."""

    SAME: Final = 0
    INCLUDED: Final = 1  # by the file, however indirectly
    BESIDE: Final = 2  # it includes the file, or a file that does so includes it too
    POSSIBLE: Final = 3  # a header that is not known to be included
    APART: Final = 4  # another translation unit


class Layout:
    """Knows which module each file belongs to, and which module an import names.

    A module is identified by a key, and files with the same key share their top-level definitions. By default each file
    is its own module and package. The key of a namespace or stub is its dotted name, and that of the root namespace is
    empty.
    """

    hides_files = False  # whether `sees` can return False; if not, the resolver saves the calls

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        self.sources = sources
        self.manifests = manifests

    def module(self, path: str) -> str:
        """The key of the module that holds the file's top-level definitions."""
        return path

    def package(self, path: str, namespace: str) -> str:
        """The `package` part of a node's identity. Different things with the same symbol must differ in it."""
        return path

    def qualifier(self, path: str, namespace: str) -> str:
        """The start of `qualified_name`, before the symbol: the name by which other code imports the module."""
        return namespace or path

    def is_served(self, path: str) -> bool:
        """Whether a path that looks like a test's is really a URL that a framework serves, like `app/test/page.tsx`."""
        return False

    def find(self, importer: str, specifier: str) -> str | None:
        """The key of the repository's module that an import names, if there is one."""
        return None

    def candidates(self, importer: str, specifier: str, form: str = "") -> Sequence[str]:
        """Like `find`, where the configuration may allow several modules. An import with several is ambiguous.

        `form` says how the import is written, such as `require`. The walker sets it in `ex.Module`.
        """
        found = self.find(importer, specifier)
        return () if found is None else (found,)

    def outside(self, importer: str, specifier: str) -> str | None:
        """The name of the namespace or external module for an import that `find` lacks. None if it must be broken."""
        return specifier

    def child(self, module: str, name: str) -> str | None:
        """The key of a submodule that needs no declaration in its parent."""
        return None

    def ambient(self, path: str) -> Iterable[str]:
        """Files whose exported names this file sees without an import, nearest first."""
        return ()

    def built_with(self, importer: str, path: str) -> bool:
        """Whether a file is compiled together with the importer.

        Of definitions with one name, those in such files win. An empty importer stands for the default platform.
        """
        return True

    def sees(self, importer: str, path: str) -> bool:
        """False if the build files prove that the importer cannot use the file's definitions."""
        return True

    def may_use(self, importer: str, path: str, visibility: str) -> bool:
        """Whether the importer may use a definition of another file. Asked only with `Language.open_types`."""
        return True

    def precedence(self, importer: str, path: str) -> int:
        """Ranks definitions with one name that are all built with the importer. The lowest number wins."""
        return 0

    def reaches(self, path: str, other: str) -> bool:
        """Whether a file can call the top-level functions of another file of its module."""
        return True

    def inclusion(self, importer: str, path: str) -> int:
        """An `Inclusion`. It is asked only if one of the files `is_included`."""
        return Inclusion.APART

    def is_included(self, path: str) -> bool:
        """Whether the file's text may be a part of another file's."""
        return False

    def implied_imports(self, path: str) -> Iterable[tuple[str, str]]:
        """Imports that a manifest adds to the file: a name (`*` for all) and the dotted name that it stands for."""
        return ()

    def implied_definitions(self, path: str, name: str) -> Sequence[tuple[str, int]]:
        """Members of other files' classes that a bare name means here, as a view's helper: each by file and index."""
        return ()

    def undefined(self, name: str, wildcards: Sequence[str], called: bool) -> str:
        """The external name for a name that nothing defines, given the file's wildcard imports."""
        return name

    def provides(self) -> Mapping[str, str]:
        """Module keys by the name under which other repositories import them."""
        return {}


@dataclass(frozen=True)
class Language:
    """How to walk one language's files, and where its rules differ from the resolver's defaults."""

    name: str
    walker: type["FactWriter"]  # the state of a walk over one file
    handlers: "Handlers[Any]"  # what the walk does at each type of syntax node
    layout: type[Layout]
    is_test: Callable[[str], bool]  # by path; `Flag.TEST` marks single definitions
    decisions: "Decisions" = field(default_factory=dict)  # the syntax that adds to a function's complexity
    stubs: Path | None = None  # a folder of `<module>.<suffix>.stub` files that declare the standard library
    read_manifest: Callable[[str, str], Any] | None = None  # takes a file's name and text; may raise `ValueError`
    # Rewrites valid code that the grammar cannot parse into code that it can, keeping all byte offsets.
    respell: Callable[[str], str] | None = None
    misread: Callable[[str], bool] = lambda text: False  # whether to `respell` a file that parsed without an error
    # Like `respell`, but for every file, on bytes. What it blanks gives no words to the search index.
    preprocess: Callable[[bytes], bytes] | None = None

    # Scopes
    includes_text: bool = False  # files include each other and are linked, as in C; see `pipeline/resolve/textual`
    prelude: tuple[str, ...] = ()  # modules whose names need no import; the first holds the built-in types
    builtins: frozenset[str] | None = None  # if None, any name that nothing defines is taken to be external
    implicit_self: bool = False  # a bare name may be a member of an enclosing class
    implicit_receivers: bool = False  # or of an extension's or lambda's receiver; see `pipeline/resolve/tower`
    open_nesting: bool = False  # as in Ruby: first each enclosing class's own names, then inherited ones
    explicit_exports: bool = False  # only exported bindings are seen from other modules
    outer_namespaces: bool = False  # code in `A.B` sees the names of `A`
    wildcard_hides: str | None = None  # a wildcard import leaves out names with this prefix
    ignores_case: bool = False  # a function or type may be named in another case than it is declared in
    module_value: str | None = None  # the export that a module stands for when it is used as a value

    # Members
    ancestry: Literal["c3", "breadth", "mixins"] = "c3"  # the order of bases; `mixins` is C3 with mixins first
    mixin_kind: str = "mixin"  # the kind of type that may call methods which only the classes that include it define
    root_class: str | None = None  # the built-in type whose members every object has
    separate_statics: bool = False  # a class and its instances do not see each other's members
    separate_fields: bool = False  # a field and a method may share a name
    bare_bases: frozenset[str] = frozenset()  # external bases that are known to add no members
    free_type_variables: bool = False  # a class is generic in the type variables that its bases mention
    declares_virtual: bool = False  # only `Flag.VIRTUAL` methods and their overrides are overridden, even if private
    joins_types: bool = False  # a value that may be of several classes has the type of their common ancestor
    structural: bool = False  # a type implements an interface by having its methods
    objects_are_types: bool = False  # a definition of the kind `object` is a class with one instance
    accessors: bool = False  # its properties are `getX` and `setX` to the program's other language, and the reverse
    # How the program's main language writes this one's built-in types, so that overrides can be told from overloads.
    spellings: Mapping[str, str] = field(default_factory=dict)
    open_types: bool = False  # an `impl` may extend any type, even a library's, and its code is written as in that type

    # Calls
    constructors: tuple[str, ...] = ()  # names of constructors, besides definitions of that kind
    new_method: str | None = None  # the class method that makes an instance, as Ruby's `new` does
    calls_construct: bool = False  # calling a capitalised external name makes an instance of it
    overloads: bool = False  # same-named methods are different nodes, told apart by their arguments
    argument_labels: bool = False  # a parameter's `name` is a label, which calls must give and in the declared order
    spreads_tuples: bool = False  # a lambda with several parameters that is passed one tuple takes the tuple's items
    calls_convert: bool = False  # `T(x)` is a conversion, which refers to the type and does not call it
    multiple_results: bool = False  # an external call's first result gets the same external name as the call
    variadic_last: bool = False  # a variadic overload is tried only if no other fits
    widens: bool = True  # a number that is not a literal may be passed as a wider type
    generics_fit_exactly: bool = False  # a type parameter fits an argument better than its ancestors do
    target_typed: frozenset[str] = frozenset()  # types of expressions that no type parameter is inferred from
    functional_interfaces: bool = False  # a lambda fits an interface with one abstract method
    # For each built-in type whose ancestors are all known: the types that accept it, best first.
    conversions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    not_nullable: frozenset[str] = frozenset()

    # The members that syntax such as `a()` and `a[b]` calls
    call_member: str | None = None
    index_member: str | None = None
    arrow_member: str | None = None  # `a->b`
    delegate_member: str | None = None  # a wrapper also has the members of this member's result, as by `Deref`
    get_member: str | None = None  # a field whose value has this member yields the member's result

    # The names of the built-in types that the resolver needs
    string: str = "string"
    pointer: str | None = None
    tuple_type: str | None = None
    array: str | None = None  # may be passed whole to a variadic parameter
    channel: str | None = None  # sends and receives give edges only to values of this type
    future: str | None = None
    void: str | None = None  # if set, a lambda's result also helps to choose an overload
    nulls: frozenset[str] = frozenset()  # left out of unions, and accepted by any parameter
