"""What Django and REST framework call on the subclasses of their classes, and the files that Django loads by name."""

from collections import defaultdict

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import CalledMembers, Loaded, subclasses_of
from pipeline.frameworks.machinery.framework import Declaration, Scan
from pipeline.frameworks.python_test_clients import sent_requests
from pipeline.resolve.program import Symbol

_COMMAND = r"django\.core\.management\..*Command"
_ADMIN = r"django\.contrib\.(\w+\.)*admin\..*(Admin|Inline)"
_VIEW_HOOKS = (
    r"setup|dispatch|test_func|handle_\w+|render_to_response|form_(in)?valid|http_method_not_allowed|get_\w+|check_\w+"
    r"|perform_\w+|(filter|paginate)_queryset|initial|finalize_response|has_permission|permission_denied"
)

CONVENTIONS: list[Declaration] = [
    CalledMembers(
        r"django\.(db\.models\.(base\.)?Model|contrib\.auth\..*User)",
        r"a?save|a?delete|clean(_fields)?|full_clean|validate_\w+|from_db|refresh_from_db|natural_key|Meta",
    ),
    CalledMembers(
        r"django\.db\.models\..*(Manager|QuerySet)|django\.contrib\.auth\..*Manager", "get_queryset|get_by_natural_key"
    ),
    CalledMembers(
        r"django\.(db\.models|forms)\..*(Field|Widget|Input|Select|Textarea)",
        r"to_python|from_db_value|get_\w+|pre_save|db_type|deconstruct|formfield|contribute_to_class|validate|clean"
        r"|prepare_value|value_\w+|render|format_value|has_changed|widget_attrs|label_from_instance",
        with_fields=True,
    ),
    CalledMembers(
        r"django\.(forms|contrib\.\w+\.forms)\..*Form(Set)?", r"clean(_\w+)?|save|Meta|Media", with_fields=True
    ),
    CalledMembers(r"django\..*(View|Mixin)|rest_framework\w*\..*(View|ViewSet|Mixin)", _VIEW_HOOKS, with_fields=True),
    CalledMembers(
        rf"{_ADMIN}|django\.contrib\.admin\..*(Filter|Site)",
        r"[a-z]\w*|Media",
        "admin",
        loads_class=True,
        with_fields=True,
    ),
    CalledMembers(_COMMAND, r"handle\w*|add_arguments|execute|create_parser", "command", loads_class=True),
    CalledMembers(r"django\.apps\.(config\.)?AppConfig", "ready", loads_class=True),
    CalledMembers(
        r"django\.db\.migrations\..*", r"\w+_(forwards|backwards)", "migration", loads_class=True, with_fields=True
    ),
    CalledMembers(r"django\.template\.(base\.)?Node", "render"),
    CalledMembers(r"django\.utils\.deprecation\.MiddlewareMixin", r"process_\w+"),
    CalledMembers(r"django\.contrib\.(syndication\.views\.Feed|sitemaps\.\w*Sitemap)", r"[a-z]\w*"),
    CalledMembers(
        r"rest_framework\w*\..*(Serializer|Field)",
        r"validate(_\w+)?|create|update|save|to_(representation|internal_value)|get_\w+|run_validation|Meta",
        with_fields=True,
    ),
    CalledMembers(
        r"rest_framework\w*\.(permissions|authentication|throttling|pagination|renderers|parsers|filters)\..*",
        r"has_\w+|authenticate\w*|allow_request|wait|get_\w+|(filter|paginate)_queryset|render|parse",
    ),
    CalledMembers(r"django_filters\..*", r"(filter|get)_\w+|filter|qs|Meta", with_fields=True),
    Loaded(r"management/commands/\w+\.py", "Command", "command"),
    Loaded(r"[wa]sgi\.py", "application"),
]


def link_commands(scan: Scan) -> None:
    """`call_command("name")` runs the class `Command` in the file of that name."""
    commands: dict[str, list[Symbol]] = defaultdict(list)
    for path, unit in scan.code.units.items():
        folder, _, name = path.removesuffix(".py").rpartition("/")
        if folder.endswith("management/commands"):
            commands[name] += [one for one in unit.symbols if one.definition.symbol == "Command"]
    for site in scan.code.outside_calls(["call_command"]) if commands else ():
        for name in scan.flow.constants(Term.at(site).argument(0)):
            for command in commands.get(name, ()):
                scan.findings.link(site, command, "runs")


def link_admin_requests(scan: Scan) -> None:
    """A test that requests a model's page of the admin site runs its `ModelAdmin`. Those URLs are not routes."""
    classes, admins = set(subclasses_of(scan, _ADMIN)), defaultdict[str, list[Symbol]](list)
    for site in scan.code.outside_calls(["register"]) if classes else ():
        given = [
            one
            for term in Term.at(site).arguments()
            for item in scan.flow.items(term)
            for one in scan.flow.functions(item)
        ]
        for admin in (one for one in dict.fromkeys([site.enclosing, *given]) if one in classes):
            for model in (one for one in given if one is not admin):
                admins[model.definition.name.lower()].append(admin)
    for request in scan.shared(sent_requests) if admins else ():
        words = (
            request.url.split("/") if "admin" in request.url else request.name.split("_") * ("admin:" in request.name)
        )
        for admin in (admin for word in words for admin in admins.get(word, ())):
            scan.findings.link(request.site, admin, "runs")
