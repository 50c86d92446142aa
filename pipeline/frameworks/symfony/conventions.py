"""The services that Symfony registers by their base class or attribute, and the methods that it calls on them."""

from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered, subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.php import class_named, full_name


def _service(base: str, members: str, reason: str = "hook") -> CalledMembers:
    return CalledMembers(rf"Symfony\..*\.(?:{base})", members, reason, loads_class=True)


DECLARATIONS: list[CalledMembers | Registered] = [
    _service(r"Command\.Command|ContainerAwareCommand", "configure|initialize|interact|execute|__invoke", "command"),
    _service("EventSubscriberInterface", "getSubscribedEvents"),
    _service(
        "AbstractType(Extension)?", r"build(Form|View)|finishView|configureOptions|get(Parent|BlockPrefix|Extended\w+)"
    ),
    _service("Voter|VoterInterface", r"supports\w*|vote\w*"),
    _service(r"\w*Authenticator(Interface)?", r"supports|authenticate|start|onAuthentication\w+|getLoginUrl"),
    _service("ConstraintValidator", "validate"),
    _service(r"\w*ValueResolverInterface", "supports|resolve"),
    _service("(Den|N)ormalizerInterface", r"(de)?normalize|supports\w+|getSupportedTypes"),
    _service("Kernel|(Abstract)?Bundle", r"register\w+|configure\w*|build|boot|loadExtension|get\w+Dir"),
    _service(
        "Extension|CompilerPassInterface|ConfigurationInterface", "load|prepend|process|getConfigTreeBuilder|getAlias"
    ),
    CalledMembers(r"Symfony\..*\.DataTransformerInterface", "transform|reverseTransform"),
    CalledMembers(
        r"Symfony\..*\.\w*UserInterface", "get(Roles|Password|Salt|UserIdentifier|Username)|eraseCredentials"
    ),
    Registered(r"Symfony\..*\.AsCommand", "command", members="__invoke"),
    Registered(r"Symfony\..*\.As(CronTask|PeriodicTask|Schedule)", "task", members="__invoke|getSchedule"),
    Registered(r"Symfony\.UX\..*\.As(Twig|Live)Component", "template", members=r"mount|get\w+"),
    Registered(r"Symfony\..*\.(Required|LiveAction|LiveListener|Constraints\.(Callback|Is(True|False)))"),
]


def link_validators(scan: Scan) -> None:
    """A constraint runs the class that has its name with `Validator` after it."""
    for constraint in subclasses_of(scan, r"Symfony\.Component\.Validator\.Constraint"):
        if validator := class_named(scan, f"{full_name(constraint)}Validator", constraint.unit.path):
            scan.findings.runs(constraint, validator, Site.of(constraint))
