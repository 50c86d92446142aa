"""Spring's container: its beans and events, and the tests that start it."""

from collections import defaultdict

from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.annotations import marked
from pipeline.frameworks.machinery.beans import Container, Events
from pipeline.frameworks.machinery.conventions import CalledMembers, subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import are_deployed_together, is_test_code, own_classes
from pipeline.resolve.program import Symbol

_SPRING = r"org\.springframework\.[\w.]+\."
_CONFIGURATIONS = "Configuration AutoConfiguration SpringBootConfiguration EnableWebSecurity EnableWebFluxSecurity"
_CONVERTER = rf"{_SPRING}(Converter|Formatter|Validator)"
_RUNNER = rf"{_SPRING}(CommandLine|Application)Runner"

CONTAINER = Container(
    components=f"""Component Service Repository Controller RestController ControllerAdvice RestControllerAdvice
        {_CONFIGURATIONS} SpringBootApplication TestConfiguration TestComponent ConfigurationProperties JsonComponent
        RepositoryRestController Endpoint DgsComponent WebFilter WebListener WebServlet""",
    factories="Bean",
    injectors="Autowired SpyBean MockitoSpyBean",
    triggered={
        "schedule": "Scheduled Schedules",
        "hook": """ExceptionHandler ModelAttribute InitBinder Around AfterReturning AfterThrowing Pointcut Before After
            Recover ReadOperation WriteOperation DeleteOperation""",
        "event": """KafkaListener KafkaHandler RabbitListener RabbitHandler JmsListener SqsListener MessageMapping
            SubscribeMapping ServiceActivator""",
        "resolver": "QueryMapping MutationMapping SubscriptionMapping SchemaMapping BatchMapping",
    },
)
DECLARATIONS = (
    CONTAINER,
    Events(
        publishers="publishEvent registerEvent multicastEvent",
        annotations="EventListener TransactionalEventListener ApplicationModuleListener",
        interface=rf"{_SPRING}ApplicationListener",
    ),
    CalledMembers(_RUNNER, "run"),
    CalledMembers(_CONVERTER, "convert|parse|print|supports|validate"),
    CalledMembers(rf"{_SPRING}(Initializing|Disposable|Factory)Bean", "afterPropertiesSet|destroy|getObject(Type)?"),
)


def link_applications(scan: Scan) -> None:
    """A `@SpringBootTest` starts its application, which runs the configurations and runners in its package."""
    code, applications = scan.code, defaultdict(list)
    for site in marked(scan, "SpringBootApplication"):
        applications[site.enclosing.definition.namespace].append(site.enclosing)

    def above(cls: Symbol) -> list[Symbol]:
        words = cls.definition.namespace.split(".")
        found = (one for end in range(len(words), -1, -1) for one in applications.get(".".join(words[:end]), ()))
        return [one for one in found if one is not cls and are_deployed_together(code, one, cls)]

    started = [*(site.enclosing for site in marked(scan, _CONFIGURATIONS)), *subclasses_of(scan, _RUNNER)]
    for cls in (cls for cls in started if not is_test_code(code, cls)):
        for application in above(cls):
            scan.findings.runs(application, cls, Site.of(cls))
    for site in marked(scan, "SpringBootTest"):
        for application in above(site.enclosing)[:1]:
            scan.findings.runs(site.enclosing, application, site)


def link_converters(scan: Scan) -> None:
    """A converter or formatter runs wherever the repository's type that it converts is bound to a request."""
    for cls in subclasses_of(scan, _CONVERTER):
        bases = scan.code.evaluator.ancestry.bases_outside(cls)
        for converted in own_classes(*bases) if not is_test_code(scan.code, cls) else ():
            scan.findings.runs(converted, cls, Site.of(cls))
