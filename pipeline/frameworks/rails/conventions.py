"""What Rails and its usual companions find by name: migrations, serializers, validators, channels and test records."""

from collections import defaultdict

from inflection import underscore

from extractors import expressions as ex
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import CalledMembers, Loaded, subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import own_classes

_VALIDATOR = r"ActiveModel\.(Each)?Validator"
_CONTROLLER = r"ActionController\.(Base|API)|Devise(\.\w+)?Controller"
_CONTROLLER_HOOKS = (
    r"default_url_options|append_info_to_payload|handle_unverified_request|after_\w+_path_(for|of)|pundit_user"
    r"|current_ability"
)

DECLARATIONS = (
    CalledMembers(r"ActiveRecord\.Migration.*", "up|down|change", "migration", loads_class=True),
    Loaded(r"db/(\w+_)?migrate/.*\.rb", r"[A-Z]\w*", "migration"),
    Loaded(r"config/(application|environments/\w+|initializers/.*)\.rb", r"[A-Z]\w*", "initializer"),
    CalledMembers(r"Rails\.Generators\.\w+|Thor(\.Group)?", r"\w+", "command", loads_class=True),
    CalledMembers(r"ActionMailer\.Preview", r"\w+", "command", loads_class=True),
    CalledMembers(r"ActionCable\.(Channel|Connection)\.Base", r"\w+", "event", loads_class=True),
    CalledMembers(r"ActionMailbox\.Base", "process", "event", loads_class=True),
    CalledMembers(
        r"ActiveModel\.Serializer|(JSONAPI|FastJsonapi)\.\w*Serializer|Blueprinter\.Base|Alba\.Resource",
        r"\w+\??",
        "serializer",
        loads_class=True,
    ),
    CalledMembers(_VALIDATOR, "validate(_each)?"),
    CalledMembers(r"Active(Model|Record)\.Type\.\w+", r"type|cast(_value)?|(de)?serialize|changed(_in_place)?\?"),
    CalledMembers(r"ViewComponent\.Base", r"call|before_render|render\?"),
    CalledMembers(_CONTROLLER, _CONTROLLER_HOOKS),
)


def link_validators(scan: Scan) -> None:
    """`validates :to, email: true` runs an `EmailValidator`."""
    by_option = defaultdict(list)
    for cls in subclasses_of(scan, _VALIDATOR):
        by_option[underscore(cls.definition.name).removesuffix("_validator")].append(cls)
    for site in scan.code.outside_calls(["validates"]) if by_option else ():
        for option, _ in Term.at(site).keyword_arguments():
            if len(validators := by_option.get(option, [])) == 1:
                scan.findings.link(site, validators[0], "runs")


def link_test_records(scan: Scan) -> None:
    """A test that takes a record from a factory or a fixture runs its class, and the factory."""
    code, factories = scan.code, defaultdict(list)
    for site in code.outside_calls(["factory"]):
        for name in scan.flow.constants(Term.at(site).argument(0)):
            factories[name].append(site.enclosing)
    for unit in (unit for path, unit in code.units.items() if code.evaluator.program.is_test(path)):
        # The walker writes such a call as the first of itself and of the record that it gives.
        typed = {
            alternative: at
            for at, one in enumerate(unit.expressions)
            if type(one) is ex.First
            for alternative in one.alternatives
        }
        for site in (site for site in code.sites(unit) if site.id in typed):
            call = Term.at(site)
            for cls in (
                own_classes(scan.flow.value(call.part(typed[site.id]))) if not scan.flow.own_callees(call) else ()
            ):
                made_by = (one for name in scan.flow.constants(call.argument(0)) for one in factories.get(name, ()))
                for target in (cls, *made_by):
                    scan.findings.link(site, target, "runs")
