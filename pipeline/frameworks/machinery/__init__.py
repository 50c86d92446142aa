"""Interprets what frameworks declare. Nothing here names a framework.

`framework.py` has the `Framework` type and the `Scan` that its declarations and hooks work on. The declarations are:

    calls.py          Library, Lookups    a call's argument names a topic, variable, process or flag
    routers/          RouterApi           routes that are declared by calling a router object
    controllers.py    Controllers         routes that are declared by annotating classes and methods
    models.py         Orm                 classes that are database tables
    http_clients.py   HttpClient          calls that send HTTP requests
    links.py          Links               elements and calls that lead to a page

Routes end up in `route_table.py` and pages in `pages.py`. Everything is then recorded in `findings.py`.
"""
