"""Resolves names and calls in a language with implicit receivers, as the "tower" of scopes in Kotlin's compiler does.

    class Page {
        fun text(count: Int) {}
        fun draw() = table { text("a") }
    }

Elsewhere the nearest definition of a name hides all others. Here it does so only if it fits the call. For `text("a")`:

1. `receivers` lists the objects that the lambda can use without naming them: the `Table` that `table` gives it, and
   then the `Page`.
2. `candidates` yields a group for each one's members called `text`, and one for the extensions that fit it. The
   top-level functions follow.
3. `choice` takes the first group in which a function accepts a string.
"""
