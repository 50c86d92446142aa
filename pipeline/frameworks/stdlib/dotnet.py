""".NET's base class library, and its extensions for configuration and feature flags."""

import re
from functools import partial

from extractors import expressions as ex
from extractors.facts import Flag
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.rules import Effect, Rules
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.calls import (
    Library,
    Lookups,
    checks_flag,
    reads_env,
    reads_setting,
    runs_process,
    sets_env,
)
from pipeline.frameworks.machinery.classes import all_classes, declared_members
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests, sent
from pipeline.frameworks.machinery.overrides import run_library_overrides
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.arguments import http_methods

RULES = Rules(
    functions={
        Effect.SAME: "Convert.ToString Uri.EscapeDataString WebUtility.UrlEncode HttpUtility.UrlEncode",
        Effect.DEFAULT: "IConfiguration.GetValue",
        Effect.BRACES: "String.Format",
        Effect.CONCATENATE: "String.Concat",
        Effect.JOIN: "String.Join",
        Effect.JOIN_PATH: "Path.Combine Path.Join",
        Effect.RESOLVE_URL: "System.Uri",
    },
    methods={
        Effect.SAME: "ToString Trim",
        Effect.DEFAULT: "GetValueOrDefault",
        Effect.TRIM_START: "TrimStart",
        Effect.TRIM_END: "TrimEnd",
        Effect.LOWER: "ToLower ToLowerInvariant",
        Effect.UPPER: "ToUpper ToUpperInvariant",
    },
    constants={"System.String.Empty": ""},
    settings=r".*\bEnvironment\.GetEnvironmentVariable\b",
)

_SENDERS = {
    f"{verb}{form}Async": verb.upper()
    for verb in ("Get", "Post", "Put", "Patch", "Delete")
    for form in ("", "String", "Stream", "ByteArray", "FromJson", "AsJson")
}
_HANDLES = re.compile(r"\(object\??,[\w.]*EventArgs(<.*>)?\)$")
_CLIENT = re.compile(r"\b(HttpClient|Create(Default)?Client|GetTestClient)\b")


def _find_requests(scan: Scan) -> None:
    """A test's client often comes from a library's base class, so there its name is enough."""
    flow = scan.flow
    for site in scan.code.outside_calls(_SENDERS):
        call = Term.at(site)
        names, receiver = flow.callee_names(call), call.receiver()
        spelled = (ex.name_of(receiver.expression) or "") if receiver and scan.code.is_test(site) else ""
        if any(map(_CLIENT.search, names)) or re.fullmatch(r"_?(http)?client", spelled, re.IGNORECASE):
            report_requests(scan, site, partial(_read, flow, call, "requestUri 0", _SENDERS[call.called_name()]))
    for site in scan.code.outside_calls(["HttpRequestMessage"]):
        report_requests(scan, site, partial(_read, flow, Term.at(site), "requestUri 1", ""))


def _read(flow: Dataflow, call: Term, url: str, verb: str) -> Sent:
    methods, awaits = flow.needs_caller(lambda: [verb] if verb else http_methods(flow, flow.select(call, "method 0")))
    return Sent(methods or [ANY], sent(flow, flow.select(call, url), [], []).addresses, awaits)


def _find(scan: Scan) -> None:
    _find_requests(scan)
    members = [member for cls in scan.shared(all_classes) for member in declared_members(cls, "method", "property")]
    for member in members:  # XAML and Web Forms name the event handlers of a partial class
        if (
            member.parent
            and member.parent.definition.flags & Flag.PARTIAL
            and _HANDLES.search(member.definition.variant)
        ):
            scan.findings.entry_point(member, "event")
    run_library_overrides(scan, (one for one in members if "override" in one.definition.signature.split()[:4]))


FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Lookups(r"(.*\.)?(IConfiguration(Root)?|ConfigurationManager)|.*\)\.Configuration", reads_setting()),
        Library(
            "Microsoft.FeatureManagement",
            [checks_flag("IsEnabledAsync @FeatureGateAttribute @FeatureGate")],
            types="IFeatureManager Feature",
        ),
        Library(
            "System.Diagnostics.Process Process.",
            [
                runs_process(
                    "Start", "0.FileName 0.ProcessStartInfo() 0 ^.StartInfo.FileName ^.StartInfo.ProcessStartInfo() ^"
                )
            ],
        ),
        Library(
            "System Environment.",
            [reads_env("GetEnvironmentVariable", "0 variable"), sets_env("SetEnvironmentVariable")],
        ),
        Library("Microsoft.Extensions.Configuration IConfiguration.", [reads_setting("GetValue")]),
    ],
    find=_find,
)
