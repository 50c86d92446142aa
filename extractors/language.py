"""What a language tells the one resolver about itself: a small description, and how modules are named."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from extractors.facts import Facts

if TYPE_CHECKING:
    from extractors.writer import FactWriter, Handlers


class Layout:
    """Paths and manifests in, modules out. By default each file is a module and a package of its own.

    A module is known by a key. Files with one key pool their top-level definitions. Namespaces and
    stubs have their dotted name as key, and the root namespace has the empty one.
    """

    hides_files = False  # whether `sees` can be false; asking it costs time

    def __init__(self, sources: Mapping[str, Facts], manifests: Mapping[str, Any]) -> None:
        self.sources = sources
        self.manifests = manifests

    def module(self, path: str) -> str:
        """The key of the module that holds the file's top-level definitions."""
        return path

    def package(self, path: str, namespace: str) -> str:
        """The `package` of node identity: different things with one symbol must differ in it."""
        return path

    def qualifier(self, path: str, namespace: str) -> str:
        """What stands before the symbol in `qualified_name`: the name that other code imports."""
        return namespace or path

    def is_served(self, path: str) -> bool:
        """Whether a path that looks like a test's is a URL that a framework serves, as `app/test/page.tsx` is."""
        return False

    def find(self, importer: str, specifier: str) -> str | None:
        """The key of the repository's module that an import names, if there is one."""
        return None

    def candidates(self, importer: str, specifier: str, form: str = "") -> Sequence[str]:
        """Like `find`, for configuration that can leave a choice: an import with several candidates is ambiguous.

        `form` is what the walker noted of how the import is written, such as `require`.
        """
        found = self.find(importer, specifier)
        return () if found is None else (found,)

    def outside(self, importer: str, specifier: str) -> str | None:
        """The name of a namespace or external module; None if the import can only be a broken one."""
        return specifier

    def child(self, module: str, name: str) -> str | None:
        """The key of a submodule that needs no declaration in its parent."""
        return None

    def ambient(self, path: str) -> Iterable[str]:
        """Files whose exported names this file sees without an import, nearest first."""
        return ()

    def built_with(self, importer: str, path: str) -> bool:
        """Whether a file is compiled together with the importer. Among namesakes, those in such files win."""
        return True

    def sees(self, importer: str, path: str) -> bool:
        """False if the build files prove that the importer cannot use the file's definitions."""
        return True

    def precedence(self, importer: str, path: str) -> int:
        """Among namesakes that are built with the importer, those with the lowest number win."""
        return 0

    def reaches(self, path: str, other: str) -> bool:
        """Whether a file can call the top-level functions of another file of its module."""
        return True

    def implied_imports(self, path: str) -> Iterable[tuple[str, str]]:
        """Imports that a manifest adds to the file: a name (`*` for all) and the dotted name that it stands for."""
        return ()

    def undefined(self, name: str, wildcards: Sequence[str], *, called: bool) -> str:
        """The external name of what nothing defines, given the packages and classes that the file imports whole."""
        return name

    def provides(self) -> Mapping[str, str]:
        """Module keys by the name under which other repositories import them."""
        return {}


@dataclass(frozen=True)
class Language:
    """How one language differs from the engine's defaults."""

    name: str
    walker: type["FactWriter"]  # the state of a walk over one file
    handlers: "Handlers[Any]"  # what the walk does at each type of syntax node
    layout: type[Layout]
    is_test: Callable[[str], bool]  # by path; `Flag.TEST` marks single definitions
    stubs: Path | None = None  # `<module>.<suffix>.stub` files: typed outlines of the standard library
    read_manifest: Callable[[str, str], Any] | None = None  # (file name, text) -> plain data; ValueError
    respell: Callable[[str], str] | None = None  # valid code that the grammar rejects, as it accepts it; offsets stay
    misread: Callable[[str], bool] = lambda text: False  # it needs respelling, though it parses without an error

    # Scopes
    prelude: tuple[str, ...] = ()  # modules whose names need no import; the first holds the built-in types
    builtins: frozenset[str] | None = None  # None: a name that nothing defines is external
    implicit_self: bool = False  # a bare name may be a member of an enclosing class
    open_nesting: bool = False  # a bare name is any enclosing class's own, else the innermost's inherited one
    explicit_exports: bool = False  # only exported bindings are seen from other modules
    outer_namespaces: bool = False  # code in `A.B` sees the names of `A`
    wildcard_hides: str | None = None  # a wildcard import leaves out names with this prefix
    module_value: str | None = None  # the export that a module stands for when it is used as a value

    # Members
    ancestry: Literal["c3", "breadth", "mixins"] = "c3"  # the last is C3 with mixins before the superclass
    root_class: str | None = None  # the built-in type whose members every object has
    separate_statics: bool = False  # a class and its instances do not see each other's members
    separate_fields: bool = False  # a field and a method may share a name
    bare_bases: frozenset[str] = frozenset()  # external bases that lend no members
    free_type_variables: bool = False  # a class is generic in the type variables that its bases mention
    structural: bool = False  # a type implements an interface by having its methods

    # Calls
    constructors: tuple[str, ...] = ()  # names of constructors, besides definitions of that kind
    new_method: str | None = None  # a class method that constructs
    calls_construct: bool = False  # calling a capitalised external name makes an instance of it
    overloads: bool = False  # same-named methods are different nodes, told apart by their arguments
    calls_convert: bool = False  # calling a type by its name converts a value, which only refers to the type
    multiple_results: bool = False  # the first result of an external call is named as the call is
    variadic_last: bool = False  # a variadic overload is tried only if no other fits
    generics_fit_exactly: bool = False  # a type parameter fits an argument better than its ancestors do
    target_typed: frozenset[str] = frozenset()  # types of expressions that no type parameter is inferred from
    functional_interfaces: bool = False  # a lambda fits an interface with one abstract method
    # For each built-in type whose ancestors are all known: the types that accept it, best first.
    conversions: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    not_nullable: frozenset[str] = frozenset()

    # Members that syntax calls
    call_member: str | None = None
    index_member: str | None = None
    delegate_member: str | None = None  # a wrapper lends the members of this member's result
    get_member: str | None = None  # a field whose value has this member yields the member's result

    # Built-in types that the engine makes values of
    string: str = "string"
    tuple_type: str | None = None
    array: str | None = None  # may be passed whole to a variadic parameter
    channel: str | None = None  # only what holds one can be sent to or received from
    future: str | None = None
    void: str | None = None  # given this, what a lambda returns also tells overloads apart
    nulls: frozenset[str] = frozenset()  # left out of unions, and accepted by any parameter
