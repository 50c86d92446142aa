"""Links a cloud function to the code that its handler string names, such as `app.main.handler`."""

import posixpath
import re

from extractors.facts import Key, Link
from extractors.infra.outline import Outline


def link_handler(outline: Outline, function: int, handler: str, line: int, folder: str, runtime: str) -> None:
    """Add the `calls` link. `folder` holds the function's code, and is relative to the current file."""
    if re.fullmatch(r"[\w./:@-]+", handler):
        keys = _keys(handler, folder or ".", runtime)
        outline.link(Link(function, "calls", line, handler, tuple(keys)))


def _keys(handler: str, folder: str, runtime: str) -> list[Key]:
    parts = handler.split("::")
    if not runtime.startswith("ruby") and (len(parts) > 1 or runtime.startswith("java")):
        # Java's `package.Class::method`, and .NET's `Assembly::Namespace.Class::Method`.
        return [Key("code", ".".join(parts[-2:] if len(parts) > 1 else (handler, "handleRequest")))]
    if runtime.startswith(("go", "provided")) and "." not in posixpath.basename(handler).removesuffix(".go"):
        base = handler.removesuffix(".go")
        paths = [base, f"{base}/main"] + ([] if "/" in base else ["main"])
        return [Key("code", "main", posixpath.join(folder, path)) for path in paths]
    if "." not in handler:  # Google's runtimes fix the file's name
        return [Key("code", handler, posixpath.join(folder, "main" if runtime.startswith("python") else "index"))]
    above, name = posixpath.split(handler)
    words = name.replace("::", ".").split(".")
    # Any dot may end the file's name: Python has `package.module.function`, Node `file.object.method`.
    return [
        Key("code", ".".join(words[size:]), posixpath.join(folder, above, file))
        for size in range(min(len(words), 9) - 1, 0, -1)
        for module in dict.fromkeys(("/".join(words[:size]), ".".join(words[:size])))
        for file in (module, f"{module}/__init__", f"{module}/index")
    ]
