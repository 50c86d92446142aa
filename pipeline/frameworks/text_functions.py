"""The library functions that make one string of others, by what each does to its arguments."""

import re
from enum import Enum, auto


class Effect(Enum):
    RECEIVER = auto()  # the receiver's text
    ARGUMENT = auto()  # the first argument's text
    DEFAULT = auto()  # a setting: the text of the argument after its key
    FALLBACK = auto()  # the receiver's text, or else the last argument's
    PRINTF = auto()  # `%s`
    BRACES = auto()  # `{}`, `{0}`, `{name}`
    CONCATENATE = auto()
    JOIN = auto()  # a separator and a list, in either order
    JOIN_PATH = auto()
    RESOLVE_URL = auto()  # a base, then a reference to resolve against it
    RELATIVE_URL = auto()  # a reference, then perhaps its base
    TRIM_START = auto()
    TRIM_END = auto()
    LOWER = auto()
    UPPER = auto()


# Methods, of any receiver that is not the repository's.
METHODS = {
    name: effect
    for effect, names in {
        Effect.RECEIVER: """toString ToString to_string to_s to_str to_sym to_owned into as_str as_ref as_deref clone
            dup freeze intern unwrap expect ok encode decode getBytes String strip trim Trim""",
        Effect.FALLBACK: "unwrap_or unwrap_or_else orElse orElseGet",
        Effect.DEFAULT: "getOrDefault GetValueOrDefault",
        Effect.PRINTF: "formatted __mod__ %",
        Effect.BRACES: "format",
        Effect.CONCATENATE: "concat",
        Effect.JOIN: "join",
        Effect.TRIM_START: "lstrip removeprefix delete_prefix trim_start_matches TrimStart",
        Effect.TRIM_END: "rstrip removesuffix chomp delete_suffix trim_end_matches TrimEnd",
        Effect.LOWER: "lower downcase toLowerCase to_lowercase ToLower ToLowerInvariant",
        Effect.UPPER: "upper upcase toUpperCase to_uppercase ToUpper ToUpperInvariant",
    }.items()
    for name in names.split()
}

# Functions, by how their external names end.
_FUNCTIONS = {
    Effect.ARGUMENT: """str String String.from String.valueOf Convert.ToString encodeURIComponent encodeURI
        parse.quote parse.quote_plus url.PathEscape url.QueryEscape URLEncoder.encode Uri.EscapeDataString
        WebUtility.UrlEncode HttpUtility.UrlEncode CGI.escape Util.url_encode URI.encode_www_form_component
        urlencoding.encode URI.create URI.parse URI Url.parse url.Parse strings.TrimSpace strconv.Itoa aws.String
        Objects.requireNonNull Optional.of Optional.ofNullable Some Ok pathlib.Path""",
    Effect.DEFAULT: """os.getenv os.environ.get os.environ.setdefault ENV.fetch System.getProperty
        Environment.getProperty decouple.config ConfigService.get IConfiguration.GetValue""",
    Effect.FALLBACK: "pydantic.Field dataclasses.field cmp.Or Objects.requireNonNullElse",
    Effect.PRINTF: "fmt.Sprintf String.format Kernel.format Kernel.sprintf util.format",
    Effect.BRACES: "String.Format MessageFormat.format",
    Effect.CONCATENATE: "String.Concat fmt.Sprint",
    Effect.JOIN: "strings.Join String.join String.Join",
    Effect.JOIN_PATH: """path.join path.posix.join posixpath.join path.Join filepath.Join url.JoinPath File.join
        Path.Combine Path.Join Paths.get Path.of url-join url-join.default""",
    Effect.RESOLVE_URL: "parse.urljoin URI.join System.Uri",
    Effect.RELATIVE_URL: "URL",
    Effect.TRIM_START: "strings.TrimPrefix strings.TrimLeft",
    Effect.TRIM_END: "strings.TrimSuffix strings.TrimRight",
    Effect.LOWER: "strings.ToLower",
    Effect.UPPER: "strings.ToUpper",
}
_BY_ENDING = {name: effect for effect, names in _FUNCTIONS.items() for name in names.split()}

PLACEHOLDERS = {
    Effect.PRINTF: re.compile(r"%%|%(?:[(<](?P<name>\w+)[)>]|\[?(?P<ordinal>\d{1,3})[$\]])?[-+#0-9.]*[a-zA-Z]"),
    Effect.BRACES: re.compile(r"\{\{|\}\}|\{(?:(?P<index>\d{1,3})|(?P<name>\w+))?(?:[!:,][^{}]*)?\}"),
}


def effect_of_function(external_name: str) -> Effect | None:
    """The longest ending that is listed decides."""
    parts = re.split(r"[./:]", external_name)
    endings = (".".join(parts[start:]) for start in range(len(parts)))
    return next((_BY_ENDING[ending] for ending in endings if ending in _BY_ENDING), None)


def makes_list(external_name: str) -> bool:
    """Whether the function returns a list of its arguments."""
    return external_name.endswith(
        ("List.of", "Set.of", "Arrays.asList", "Collections.singletonList", "Collections.singleton")
    )
