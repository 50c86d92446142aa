"""Turns the facts of one language's files into edges. One engine serves every language.

It rests on four assumptions:

- A walker has already replaced each local variable by the expression that it holds, so there is no control flow here.
- What differs between languages is declared in `extractors.language.Language` and `Layout`. No code here names a
  language or a framework.
- A value is computed only when a reference needs it, and then it is memoised. None means "unknown".
- Nothing is guessed. A reference with several possible targets, or none, becomes a row of `unresolved`.

Here is how one call becomes an edge:

    # shop/cart.py                     # shop/views.py
    class Cart:                        from shop.cart import Cart
        def add(self, item): ...       def buy(item):
                                           cart = Cart()
                                           cart.add(item)

The walker wrote these facts for `views.py`. The variable `cart` is gone: its use is the expression `Cart()`.

    expression 1  Module("shop.cart")
    expression 2  Member(owner=1, name="Cart")
    expression 3  Parameter(function=buy, position=0)
    expression 4  Name(scope=views.py, name="Cart")
    expression 5  Call(callee=4)
    expression 6  Member(owner=5, name="add")
    expression 7  Call(callee=6, arguments=(3,))
    binding       the name `Cart` stands for expression 2
    reference     Role.CALL of expression 7, with a site in `buy` on line 4

The import and the call `Cart()` have references too, which are left out here.

1. `program.Program` links all files: each definition becomes a `Symbol` in its scope, and each binding an `Alias`.
2. `references.resolve_references` takes the reference, and asks `Calls.callee` whom expression 7 calls.
3. That needs `Evaluator.denote` of expression 6, which needs `Evaluator.value` of its owner, the call `Cart()`.
4. For that call, `Scopes.lookup` searches outwards from the name's scope, and finds the alias `Cart`.
5. `Modules.follow` evaluates the alias. `Modules.imported` asks the `Layout` which file `shop.cart` is, and
   `Modules.member` finds the class in it.
6. `Results.result` says that calling a class gives an `Instance` of it.
7. `Members.of` searches that class and its `Ancestry` for `add`, and returns `Found` with the method.
8. Back in `Calls.callee` there is one function, so it is the target. With several, `Overloads.choose` compares them
   with the arguments.
9. `resolution.resolve_program` collects every file's targets. `Rows` has given each definition a number, so the
   result is plain data that can be cached and sent to another process.
10. `tables.tabulate` joins each reference's target to its sites, which gives the edge `buy` calls `Cart.add`.

Steps 1 to 9 are plain Python and run in a child process. Only `listing`, `tables` and `links` use Polars.

Kotlin's names are looked up by `tower` instead, and those of C and C++ by `textual`. Swift adds `labels` and
`open_types`.

Each lookup records what it `reads`, so that after an edit `invalidation` finds the files that must be resolved again.
`exports` lists what other repositories can import. `links` resolves the files that are not programs, such as Compose
files and Terraform, which refer to each other by keys.
"""
