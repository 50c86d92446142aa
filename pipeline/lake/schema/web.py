"""What a repository serves over HTTP, what it requests, and its pages."""

from pipeline.lake.schema.graph import LINE, PATH
from pipeline.lake.table import Column, Table

METHOD = Column("method", "VARCHAR", "The HTTP method in capitals, or `ANY` for every method.")
URL = Column("url", "VARCHAR", "The URL's path with every prefix, parameters as `{name}`, and no query string.")
IS_TEST = Column("is_test", "BOOLEAN", "Whether it is written in test code.")

TABLES = (
    Table(
        "routes",
        "One row for each method and URL that a handler serves.",
        (
            METHOD,
            URL,
            Column("handler_path", "VARCHAR", "The file that defines the handler, or else that declares the route."),
            Column(
                "handler_name", "VARCHAR", "The handler's name; null if it is anonymous or external.", nullable=True
            ),
            IS_TEST,
            Column("framework", "VARCHAR", "The framework that serves it."),
            PATH._replace(description="The file that declares the route."),
            LINE,
            Column("route_hash", "VARCHAR", "The route's node."),
            Column("handler_hash", "VARCHAR", "The handler's node; for an anonymous one, the node around it."),
            Column("handler_start_line", "INTEGER", "The first line of an anonymous handler.", nullable=True),
            Column("handler_end_line", "INTEGER", "The last line of an anonymous handler.", nullable=True),
        ),
    ),
    Table(
        "api_calls",
        "One row for each HTTP request that the code makes.",
        (
            METHOD,
            URL,
            PATH._replace(description="The file in which the URL's text is written."),
            IS_TEST,
            Column("line", "INTEGER", "The line of the call in `caller_path`."),
            Column("caller_path", "VARCHAR", "The file that makes the call, or that calls the wrapper that does."),
            Column("caller_hash", "VARCHAR", "The node that makes the call, or that calls the wrapper that does."),
            Column("host", "VARCHAR", "The host, if the URL names one.", nullable=True),
        ),
    ),
    Table(
        "pages",
        "One row for each page of a frontend.",
        (
            URL,
            PATH._replace(description="The file that declares the page's route."),
            LINE,
            Column("page_hash", "VARCHAR", "The page's node, which `renders` its components."),
        ),
    ),
)
