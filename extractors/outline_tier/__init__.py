"""The outline tier: languages of which codelake reads definitions, docs and imports, but resolves no calls.

Each language is one module with a `Syntax`, which is a few tables from the grammar's node types to small functions.
`walker.py` runs them. For this shell script:

    source "$(dirname "$0")/lib.sh"
    # Ships the build.
    deploy() { upload dist; }

- `definitions` gives the function `deploy`, with the comment as its doc.
- `imports` gives a `Link` to the file `lib.sh`, which `pipeline/resolve/links.py` turns into an `imports` edge.
- `calls` gives the name `upload`, which becomes a row of `unresolved` with the reason `outline`.

Such files are not programs, so the resolver never sees them. docs/languages/outline.md says what follows from that.
"""
