"""A program in; `reads_env` edges to the variables that it reads out, and `configures` to those that it sets."""

import re

from extractors.facts import Role
from extractors.languages.lookups import READS, WRITES
from pipeline.frameworks.code import Code
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.patterns import Call, Library, Matcher, whole
from pipeline.frameworks.strings import Text, spell
from pipeline.frameworks.tracing import Term

_ENVIRONMENT = re.compile(r"os\.environ|ENV|(node:)?process(\.default)?\.env|(import\.meta|Bun)\.env")
_CONFIGURATION = re.compile(r"(.*\.)?(IConfiguration(Root)?|ConfigurationManager)|.*\)\.Configuration")


def _capitalised(text: Text) -> str:
    """Settings have several sources. A key in capitals is taken to come from the environment."""
    key = re.fullmatch(r"(?:\$\{)?([A-Z][A-Z0-9_]+)(?:(?::.*)?\})?", spell(text))
    return key[1] if key else ""


def _reads(names: str, where: str = "0") -> Call:
    return Call(names, "reads_env", where)


def _sets(names: str) -> Call:
    return Call(names, "configures", "0")


def _setting(names: str, where: str = "0") -> Call:
    return Call(names, "reads_env", where, _capitalised, "ast_inferred")


LIBRARIES = (
    Library(
        "python",
        "os.getenv os.environ.",
        [_reads("getenv get pop setdefault", "0 key"), _sets("setdefault")],
        handed_around=False,
    ),
    Library("python", "os.putenv", [_sets("putenv")]),
    Library("python", "decouple.", [_reads("config")]),
    Library("python", "environ.Env environs.", [_reads("Env str bool int float list dict json url path", "0")]),
    Library("go", "os. syscall.", [_reads("Getenv LookupEnv"), _sets("Setenv")]),
    Library("typescript", "Deno.env.", [_reads("get has"), _sets("set")]),
    Library("typescript", "@nestjs/config", [_setting("get getOrThrow")]),
    Library("java", "java.lang.System.getenv", [_reads("getenv")]),
    Library("java", "io.github.cdimascio.dotenv", [_reads("get")]),
    Library("java", "org.springframework.beans.factory.annotation", [_setting("@Value", "0 value")]),
    Library("java", "org.springframework.core.env", [_setting("getProperty getRequiredProperty")]),
    Library(
        "csharp",
        "System Environment.",
        [_reads("GetEnvironmentVariable", "0 variable"), _sets("SetEnvironmentVariable")],
    ),
    Library("csharp", "Microsoft.Extensions.Configuration IConfiguration.", [_setting("GetValue")]),
    Library(
        "rust",
        "std.env std.option_env dotenv",
        [_reads("var var_os env env! option_env option_env!"), _sets("set_var")],
    ),
    Library("ruby", "ENV.", [_reads("fetch key? has_key? include?"), _reads("values_at", "*"), _sets("store")]),
)


def find_variables(code: Code, findings: Findings) -> None:
    matcher = Matcher(code, findings, "env_var")
    matcher.match(LIBRARIES)
    _find_lookups(code, matcher)
    if code.mentions("java.lang.System.getenv"):
        _find_map_reads(code, matcher)


def _find_lookups(code: Code, matcher: Matcher) -> None:
    """`os.environ["X"]`, `process.env.X` and the like."""
    for name, edge_type in ((READS, "reads_env"), (WRITES, "configures")):
        for site in code.named([name], Role.READ):
            table, key = map(Term.at(site).part, site.expression[1])
            tables = matcher.tracer.external(table)
            if any(map(_ENVIRONMENT.fullmatch, tables)):
                matcher.link(site, Call(name, edge_type, "", whole), [key])
            elif name == READS and code.language == "csharp" and any(map(_CONFIGURATION.fullmatch, tables)):
                matcher.link(site, _setting(name), [key])


def _find_map_reads(code: Code, matcher: Matcher) -> None:
    """Java's `System.getenv()` is a plain map, so only its origin tells it from others."""
    reads = _reads("get getOrDefault containsKey")
    for unit in dict.fromkeys(site.unit for site in code.named(["getenv"]) if not Term.at(site).arguments()):
        for site in code.sites(unit):
            call = Term.at(site)
            if (receiver := call.receiver()) and unit.expressions[call.expression[1]][2] in reads.names.split():
                makers = (name for origin in matcher.tracer.origins(receiver) for name in matcher.tracer.api(origin))
                if "java.lang.System.getenv" in makers:
                    matcher.link(site, reads, call.arguments()[:1])
