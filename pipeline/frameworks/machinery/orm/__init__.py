"""Follows an ORM's values to their models, and records the calls that read or write the models' tables.

In `for post in Post.objects.filter(draft=True): post.save()`, `Mapping.held` says that `Post` is a model's class, that
`Post.objects` and the result of `filter` are queries of it, and that `post` is one of its rows. So `filter` reads the
table, and `save` writes it. Types decide where they are known, and otherwise the chain of calls does.

    api.py            `Orm`, with which a framework declares its models and methods
    mapping.py        `Mapping`, which holds one program's models, and records their uses
    held.py           `Held`, what a value has to do with a model
    values.py         works out what each value holds
    calls.py          finds the reads and writes of the declared methods
    generic_code.py   finds the models of base repositories and the like from their callers
"""
