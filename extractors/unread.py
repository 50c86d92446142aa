"""Names the language of source files that no extractor reads, so that an answer can say what it has not seen."""

import posixpath

_SUFFIXES = {
    "c": "c h",
    "clojure": "clj cljs cljc",
    "coffeescript": "coffee",
    "cpp": "cc cpp cxx c++ hh hpp hxx ipp cu",
    "cython": "pyx pxd",
    "dart": "dart",
    "ejs": "ejs",
    "elixir": "ex exs eex heex",
    "elm": "elm",
    "erlang": "erl hrl",
    "fortran": "f90 f95",
    "freemarker": "ftl ftlh",
    "fsharp": "fs fsx",
    "gotemplate": "tmpl gohtml gotmpl",
    "groovy": "groovy",
    "haml": "haml",
    "handlebars": "hbs handlebars mustache",
    "haskell": "hs",
    "html": "html htm xhtml",
    "jbuilder": "jbuilder",
    "jsp": "jsp jspx",
    "julia": "jl",
    "kotlin": "kt kts",
    "liquid": "liquid",
    "lua": "lua",
    "mako": "mako",
    "mdx": "mdx svx",
    "nim": "nim",
    "nunjucks": "njk",
    "objc": "m mm",
    "ocaml": "ml mli",
    "perl": "pl pm",
    "php": "php phtml",
    "powershell": "ps1 psm1",
    "pug": "pug jade",
    "r": "r rmd",
    "scala": "scala sc",
    "shell": "sh bash zsh",
    "slim": "slim",
    "solidity": "sol",
    "swift": "swift",
    "templ": "templ",
    "twig": "twig",
    "vb": "vb vbhtml",
    "webforms": "aspx ascx",
    "xaml": "xaml axaml",
    "zig": "zig",
}
_BY_SUFFIX = {f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def unread_language(path: str) -> str | None:
    """The language that the file's suffix stands for, or None if it is not known as source code."""
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())
