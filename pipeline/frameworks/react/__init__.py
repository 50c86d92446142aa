"""React: rendering a component calls it, with the element's props as its argument.

The other modules here serve the routers and data libraries that are built on React.
"""

from extractors.facts import Role
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.rules import Rules
from pipeline.dataflow.terms import Term, receiving_call
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.react.components import components
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node

_LOADERS = r"(react|preact/compat|solid-js)\.lazy|next/dynamic|@loadable/component(\.lazy)?"


def _renderers_and_wrappers(code: Code, function: Symbol) -> list[Site]:
    """The elements that render a function, and the uses of a variable that wraps it, as `memo(() => ...)` does."""
    wrapping = receiving_call(function)
    holders = wrapping.holders() if wrapping else []
    wrapped = [site for holder in holders for role in (Role.CALL, Role.RENDERS) for site in code.callers(holder, role)]
    return code.callers(function, Role.RENDERS) + wrapped


def _link_lazy_components(scan: Scan) -> None:
    """`const Chart = lazy(() => import("./Chart"))` refers to the component that it loads."""
    for site in scan.code.matching(_LOADERS):
        call = Term.at(site)
        for holder in [one for one in call.holders() if is_node(one)]:
            for component in components(scan.flow, call.arguments()[:1]):
                scan.findings.link(site._replace(enclosing=holder), component, "references")


# JSX needs no import of React, so this applies to every program.
FRAMEWORK = Framework(rules=Rules(callers=_renderers_and_wrappers), find=_link_lazy_components)
