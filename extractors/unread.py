"""Names the language of source files that no extractor reads, so that an answer can say what it has not seen."""

import posixpath

_SUFFIXES = {
    "ada": "adb ads",
    "assembly": "asm s",
    "batch": "bat cmd",
    "clojure": "clj cljs cljc",
    "cobol": "cbl cob",
    "coffeescript": "coffee",
    "crystal": "cr",
    "cuda": "cu cuh",
    "cython": "pyx pxd",
    "ejs": "ejs",
    "elixir": "eex heex",
    "elm": "elm",
    "erlang": "erl hrl",
    "fortran": "f f77 f90 f95 f03 f08",
    "freemarker": "ftl ftlh",
    "fsharp": "fs fsx",
    "gotemplate": "tmpl gohtml gotmpl",
    "groovy": "groovy",
    "haml": "haml",
    "handlebars": "hbs handlebars mustache",
    "haskell": "hs",
    "html": "html htm xhtml",
    "include": "inc",
    "jbuilder": "jbuilder",
    "jsp": "jsp jspx",
    "julia": "jl",
    "liquid": "liquid",
    "lisp": "lisp el",
    "mako": "mako",
    "mdx": "mdx svx",
    "nim": "nim",
    "nunjucks": "njk",
    "ocaml": "ml mli",
    "pascal": "pas dpr",
    "perl": "pl pm",
    "powershell": "ps1 psm1",
    "pug": "pug jade",
    "r": "r rmd",
    "racket": "rkt",
    "slim": "slim",
    "solidity": "sol",
    "tcl": "tcl",
    "templ": "templ",
    "vb": "vb vbhtml",
    "webforms": "aspx ascx",
    "xaml": "xaml axaml",
    "yacc": "y yy l",
    "zig": "zig",
}
_BY_SUFFIX = {f".{suffix}": language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def unread_language(path: str) -> str | None:
    """The language that the file's suffix stands for, or None if it is not known as source code."""
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())
