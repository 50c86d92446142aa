"""The classes and methods that Laravel finds by their base class, their folder or their name."""

import re
from itertools import product

import inflection

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.laravel.eloquent import MODEL
from pipeline.frameworks.laravel.messages import COMMAND
from pipeline.frameworks.machinery.classes import lineage_members, production_classes
from pipeline.frameworks.machinery.conventions import CalledMembers, members_named, run_members, subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.php import class_named, classes_of, listed, method_named

_ANY_MODEL = rf"{MODEL}|.*\.Eloquent\.Model"  # also those of MongoDB, which have no tables
_QUEUED = "handle|__invoke|failed|middleware|backoff|retryUntil|uniqueId|tags|shouldQueue"
DECLARATIONS = [
    CalledMembers(
        r"Illuminate\..*ServiceProvider|Laravel\..*ServiceProvider", "register|boot|map|provides|gate", "hook", True
    ),
    CalledMembers(COMMAND, "handle|__invoke|fire", "command", loads_class=True),
    CalledMembers(r"Illuminate\.Database\.Migrations\.Migration", "up|down", "migration", loads_class=True),
    CalledMembers(r"Illuminate\.Database\.Seeder", "run", "script", loads_class=True),
    CalledMembers(r"Illuminate\.Database\.Eloquent\.Factories\.Factory", "definition|configure", loads_class=True),
    CalledMembers(r"Illuminate\.Foundation\.(Http|Console)\.Kernel", "schedule|commands", loads_class=True),
    CalledMembers(
        r"Illuminate\.Foundation\.Exceptions\.Handler", "register|report|render|unauthenticated", "hook", True
    ),
    CalledMembers(r"Illuminate\.Contracts\.Queue\.ShouldQueue", _QUEUED, "job"),
    CalledMembers(r"Illuminate\.Contracts\.Broadcasting\.Should\w+", r"broadcast\w+"),
    CalledMembers(
        r"Illuminate\.Foundation\.Http\.FormRequest",
        "authorize|rules|messages|attributes|after|withValidator|validationData|(prepareFor|passed|failed)Validation",
    ),
    CalledMembers(r"Illuminate\.Http\.Resources\..*", "toArray|with|withResponse"),
    CalledMembers(r"Illuminate\.Mail\.Mailable", "build|envelope|content|attachments|headers"),
    CalledMembers(r"Illuminate\.Notifications\.Notification", "via|to[A-Z]\\w*|shouldSend"),
    CalledMembers(r"Illuminate\.Contracts\.Validation\.\w*Rule", "validate|passes|message|setData|setValidator"),
    CalledMembers(r"Illuminate\.Contracts\.Database\.Eloquent\.Casts\w+", "get|set"),
    CalledMembers(r"Illuminate\.Database\.Eloquent\.Scope", "apply|extend"),
    CalledMembers(r"Illuminate\.Support\.Facades\.Facade", "getFacadeAccessor"),
    CalledMembers(r"Illuminate\.View\.Component", "render|shouldRender", "template", loads_class=True),
    CalledMembers(
        r"Livewire\.Component", r"render|mount|boot\w*|(updat(ed|ing)|(de)?hydrate)\w*|rules", "template", True
    ),
    CalledMembers(
        _ANY_MODEL,
        r"boot\w*|initialize[A-Z]\w*|casts|newFactory|newEloquentBuilder|newCollection|getRouteKey(Name)?|prunable"
        r"|resolveRouteBinding|[gs]et\w+Attribute|toSearchableArray|routeNotificationFor\w+",
    ),
]
# Classes without a base, by their folder or the end of their name: the members that Laravel calls, and why.
_BY_FOLDER = {
    "Policies": (r"[a-z]\w*", "policy"),
    "Observers": (r"retrieved|(creat|updat|sav|delet|restor|forceDelet|replicat)(ed|ing)|trashed", "hook"),
    "Middleware": ("handle|terminate", "middleware"),
    "Listeners": ("subscribe", "hook"),
    "Composers": ("compose", "hook"),
    "Exceptions": ("render|report|context", "hook"),
}
_ABILITY = re.compile(r"[a-z][\w-]*")


def link_conventions(scan: Scan) -> None:
    for cls in scan.shared(production_classes):
        kind = inflection.pluralize(re.sub(r"\w+(?=[A-Z])", "", cls.definition.name))
        for folder in filter(_BY_FOLDER.__contains__, [kind, *cls.unit.path.split("/")]):
            names, reason = _BY_FOLDER[folder]
            for member in members_named(scan, cls, names):
                if member.kind == "method" and member.definition.visibility == "public":
                    scan.findings.entry_point(member, reason)
    for model in subclasses_of(scan, _ANY_MODEL):
        methods = (one.definition for one in lineage_members(scan.code, model, "method"))
        if accessors := [one.name for one in methods if one.signature.endswith(": Attribute")]:
            run_members(scan, model, "|".join(map(re.escape, accessors)), "hook")
    _link_observers(scan)
    _link_policies(scan)


def _link_observers(scan: Scan) -> None:
    """A model runs its observers, which `observe` or `#[ObservedBy]` names."""
    calls = [(site, classes_of(scan, Term.at(site).receiver())) for site in scan.code.outside_calls(["observe"])]
    marks = [(site, [site.enclosing]) for site in scan.code.named(["ObservedBy"], Role.DECORATOR)]
    for site, models in (*calls, *marks):
        observers = [cls for given in listed(scan, Term.at(site).argument(0)) for cls in classes_of(scan, given)]
        for model, observer in product(models, observers):
            for method in members_named(scan, observer, _BY_FOLDER["Observers"][0]):
                scan.findings.entry_point(method, "hook")
                scan.findings.runs(model, method, site)


def _link_policies(scan: Scan) -> None:
    """`authorize('update', $post)` calls `update` of the policy that is named after the model."""
    for site in scan.code.outside_calls(["authorize", "can", "cannot", "allows", "denies"]):
        call = Term.at(site)
        models = [cls for given in list(listed(scan, call.argument(1)))[:1] for cls in classes_of(scan, given)]
        for ability, model in product(filter(_ABILITY.fullmatch, scan.flow.constants(call.argument(0))), models):
            policy = class_named(scan, f"{model.definition.name}Policy", model.unit.path, is_whole=False)
            if method := method_named(scan, policy, inflection.camelize(ability.replace("-", "_"))):
                scan.findings.link(site, method, "calls")
