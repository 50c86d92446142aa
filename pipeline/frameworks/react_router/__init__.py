"""The pages and links of React Router, of wouter, and of the packages that extend them."""

from extractors import expressions as ex
from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.links import Links, report_link
from pipeline.frameworks.machinery.pages import BasePath, under_base_paths
from pipeline.frameworks.react_router.pages import PACKAGE, RouteTrees

_HISTORY = (
    rf"{PACKAGE}\.(?:useHistory|browserHistory|hashHistory)|history[./]create\w+History"
    r"|react-router-redux|connected-react-router"
)
_BASE_PATHS = (
    BasePath(rf"{PACKAGE}\.(?:Browser|Hash)Router", "0.basename", Role.RENDERS),
    BasePath(rf"{PACKAGE}\.create(?:Browser|Hash)Router", "1.basename"),
    BasePath(r"wouter\.Router", "0.base", Role.RENDERS),
)


def _find_pages(scan: Scan) -> None:
    scan.pages.add(under_base_paths(scan.flow, RouteTrees(scan).pages(), _BASE_PATHS))
    scan.later(_link_history_props)


def _link_history_props(scan: Scan) -> None:
    """Finds `props.history.push(url)`. The router passes `history` to a page as a prop, which has no type."""
    for site in scan.code.named(["push", "replace"]) if scan.pages.all else ():
        receiver, target = Term.at(site).receiver(), Term.at(site).argument(0)
        props = receiver.owner_of("history") if receiver else None
        if target and props and (type(props.expression) is ex.Parameter or props.owner_of("props")):
            report_link(scan, site, target)


FRAMEWORK = Framework(
    packages="react-router wouter connected-react-router history",
    declarations=[
        Links(rf"{PACKAGE}\.(?:Link|NavLink)|react-router-bootstrap\.LinkContainer", Role.RENDERS, keys="to href"),
        Links(rf"{PACKAGE}\.(?:Navigate|Redirect)", Role.RENDERS, keys="to href", redirects=True),
        Links(rf"{PACKAGE}\.useNavigate|(?:{_HISTORY})\.(?:push|replace)"),
        Links(rf"{PACKAGE}\.(?:redirect|redirectDocument|replace)", redirects=True),
    ],
    find=_find_pages,
)
