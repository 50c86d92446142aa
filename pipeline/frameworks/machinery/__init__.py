"""Interprets what frameworks declare, and holds what several of them share. Nothing here names a framework.

`framework.py` has the `Framework` type and the `Scan` that its declarations and hooks work on. The declarations are:

    calls.py            Library, Lookups                    a call's argument names a topic, variable, process or flag
    routers/            RouterApi                           routes that are declared by calling a router object
    controllers.py      Controllers                         routes that are declared by annotating classes and methods
    orm/                Orm                                 classes that are database tables, and their uses
    http_clients.py     HttpClient                          calls that send HTTP requests
    built_requests.py   BuiltRequests                       requests that a chain of calls builds
    links.py            Links                               elements and calls that lead to a page
    conventions.py      CalledMembers, Registered, Loaded   code that a library runs although nothing calls it
    beans.py            Container, Events                   injection and events by type
    tasks.py            Tasks                               functions that are queued instead of called

Hooks read the program with `classes.py`, `types.py`, `annotations.py`, `exports.py` and `object_literals.py`.
Routes end up in `route_table.py`, where `route_lookup.py` finds them, and pages in `pages.py`. Everything is then
recorded in `findings.py`.
"""
