"""The evaluator's parts for languages whose files include each other as text and are joined by a linker, as in C.

    // cart.h              // cart.c                      // shop.c
    int add(int n);        #include "cart.h"              #include "cart.h"
                           int add(int n) { ... }         void buy(void) { add(1); }

All files declare their names in one global namespace, so the lookup of `add` finds both the declaration and the
definition. `linker` keeps those that `shop.c` can see through its includes, which is the declaration, and replaces it
by its definition. So the rest of the resolver meets a declaration only if the repository does not define it.

`namespaces` and `scopes` look names up, `members` and `impls` deal with classes, and `calls`, `overloads` and
`conversions` choose what a call runs. `macros` gives their types, and `declarations` lists which nodes are merged.
"""

from typing import TYPE_CHECKING

from pipeline.resolve.textual.calls import TextualCalls, TextualResults
from pipeline.resolve.textual.impls import TextualImpls
from pipeline.resolve.textual.linker import Linker
from pipeline.resolve.textual.members import TextualMembers
from pipeline.resolve.textual.namespaces import Namespaces
from pipeline.resolve.textual.overloads import TextualOverloads
from pipeline.resolve.textual.scopes import TextualScopes

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator


def replace_parts(evaluator: "Evaluator") -> None:
    linker = Linker(evaluator)
    namespaces = Namespaces(evaluator, linker)
    evaluator.scopes = TextualScopes(evaluator, namespaces)
    evaluator.members = members = TextualMembers(evaluator, linker, namespaces)
    evaluator.impls = TextualImpls(evaluator)
    evaluator.overloads = TextualOverloads(evaluator, linker)
    evaluator.calls = TextualCalls(evaluator, linker, namespaces, members)
    evaluator.results = TextualResults(evaluator)
