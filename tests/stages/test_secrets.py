"""No table holds a secret of the indexed code or documents. The made-up secret is `zebra7quilt`."""

import re

import duckdb

SECRET = "zebra7quilt"
CODE = {
    "a.py": '''
        """Connect with postgresql://shop:SECRET@db/shop."""
        import os
        KEY = os.environ.get("KEY", "SECRET")
        field: Annotated[str, Field("SECRET")]
        def login(cart: "Cart", word="SECRET", *, raw=b"SECRET" f"SECRET", key: Annotated[str, Header("SECRET")] = ""):
            """Example: login(password="SECRET")"""
            handlers["SECRET"]()
            make("SECRET")()
        class Store(Base("SECRET"), key="SECRET"): ...
        lazy = lambda word="SECRET": word
        def noted(  # SECRET
            word=None,  # was "SECRET"
            a: Annotated["Cart", "SECRET"] = None, b: typing.Annotated[Literal["r"], ["SECRET"]] = None,
            pin=7788001, key=7_788_001, mask=0x7788001, max_token=4096, token_budget=8000,
        ):  # SECRET
            """:type token: Token"""
    ''',
    "a.ts": """
        import "https://ann:SECRET@cdn.example.test/lib.js";
        // Ask for API_TOKEN=SECRET
        export function login(mode: "r" | "w", word = "SECRET", { key = `SECRET` } = {}) {}
        export const arrow = (word = 'SECRET') => word;
        export const { other = "SECRET" } = process.env;
        class Store extends Base("SECRET") { key = "SECRET"; constructor(@Inject("SECRET") word = "SECRET") {} }
        enum Keys { One = "SECRET" }
    """,
    "b.tsx": """
        export function View(/* SECRET */ a = /SECRET/i, b = <p>SECRET</p>, c = <>SECRET</>, d = 7788001n) {}
    """,
    "A.java": """
        @interface Key { String value() default "SECRET"; }
        record Login(@Value("${word:SECRET}") String word) {}
        enum Keys { ONE("SECRET") }
        interface Noted { void enter(String word /* SECRET */, @Pin(7788001L) int pin); }
        class A { static final String KEY = "SECRET"; A(@Value("${db.word:SECRET}") String word) {} }
    """,
    "B.cs": """
        record Login(string Word = "SECRET");
        class B(string word = @"SECRET") : Base("SECRET") {
            const string Key = "SECRET";
            string Word { get; } = "SECRET";
            string Other => "SECRET";
            B() : this("SECRET") {}
            void Noted(/* SECRET */ long pin = 7788001) {}
            void Enter([Default("SECRET")] string word = "SECRET") {}
        }
    """,
    "a.rb": """
        KEY = "SECRET"
        class Store < Base("SECRET")
          def login(word = "SECRET", key: 'SECRET', other: %q(SECRET)); end
          def symbols(a = :SECRET); end
          def others(b = :"SECRET", c = %i[SECRET], d = `echo SECRET`, e = /SECRET/, # SECRET
                     f = 7788001); end
        end
    """,
    "a.go": """
        package a
        const Key = "SECRET"
        func Noted(word string /* SECRET */) {}
        var Word string = `SECRET`
        type T struct { A string `default:"SECRET"` }
    """,
    "a.rs": """
        const KEY: &str = "SECRET";
        fn noted_too(word: u8, // SECRET
            other: u8 /* SECRET */) {}
        fn login<'a>(#[default("SECRET")] word: &'a str) {}
        enum E { #[a = "SECRET"] A }
    """,
    "main.tf": 'module "db" {\n  source = "git::https://ann:SECRET@example.test/db.git"\n}\n',
    "Dockerfile": "FROM alpine\nADD https://ann:SECRET@example.test/a /a\nENV KEY=SECRET\n",
    "package.json": '{"dependencies": {"a": "git+https://ann:SECRET@git.test/a"}, "scripts": {"b": "KEY=SECRET c"}}',
    "broken.yaml": "kind: Secret\nkey: *SECRET\n",
}
DOCUMENTS = {
    "guide.md": "# Deploy\n\nSet DB_PASSWORD=SECRET first.\n\n"
    "```yaml\nkind: Secret\ndata:\n  a: SECRET\n```\n\nThen restart the till.\n",
    "prod.tfvars": 'anything = "SECRET"\n',
    "secret.yaml": "apiVersion: v1\nkind: Secret\nstringData: {anything: SECRET}\n",
    "compose.yaml": "services:\n  db:\n    environment:\n      POSTGRES_PASSWORD: SECRET\n",
    "page.html": "<p>Open redis://ann:SECRET@cache today.</p>",
    "chat.jsonl": '{"role": "user", "text": "try api_key=SECRET"}\n',
    "settings.py": 'API_KEY = "SECRET"  # the old password: SECRET\n',
    "manifest.html": "<pre>kind: Secret\n<b>data</b>:\n<i> </i> a: SECRET\n</pre>",
    "table.html": "<table><tr><td>DB_PASSWORD</td>\n<td><p>SECRET</p></td></tr></table>",
    "records.jsonl": '{"kind":"Secret","data":{"a":"SECRET","b":7788001}}\n{"a":{"password":"two\\nwords SECRET"}}\n',
}


def write(space, files):
    return space.write({path: text.replace("SECRET", SECRET) for path, text in files.items()})


def holders(space):
    found = []
    for file in space.lake.rglob("*"):
        if file.is_file() and not file.is_relative_to(space.lake / "cache"):
            rows = duckdb.read_parquet(str(file)).fetchall() if file.suffix == ".parquet" else [[file.read_bytes()]]
            found += [
                (file.name, row)
                for row in rows
                for cell in row
                if re.search(r"zebra|\b(0x)?7_?788_?001", repr(cell).lower())
            ]
    return found


def test_no_table_holds_a_value_of_the_code(space):
    space.run("index", write(space, CODE))
    assert holders(space) == []
    assert space.sql("SELECT signature FROM nodes WHERE symbol = 'login' AND language <> 'rust' ORDER BY path") == [
        ('def login(cart: "Cart", word="...", *, raw="...", key: Annotated[str, Header("...")] = "")',),
        ('function login(mode: "r" | "w", word = "...", { key = "..." } = {})',),
    ]
    assert space.sql("SELECT signature, doc FROM nodes WHERE symbol = 'noted'") == [
        (
            'def noted( word=None, a: Annotated["Cart", "..."] = None, b: typing.Annotated[Literal["r"], ["..."]]'
            " = None, pin=..., key=..., mask=..., max_token=4096, token_budget=8000, )",
            ":type token: Token",
        )
    ]


def test_a_token_in_a_route_is_masked_as_in_the_calls_to_it(space):
    url = "/hook/" + "SECRET" * 3
    files = {
        "app.py": f'''
            from flask import Flask
            app = Flask(__name__)
            @app.route("{url}", methods=["POST"])
            @app.route("{url}2", methods=["POST"])
            def hook(): ...
        ''',
        "call.ts": f'export const notify = () => fetch("{url}", {{ method: "POST" }});',
        "openapi.yaml": f"openapi: 3.0.0\npaths:\n  {url}:\n    post: {{summary: Notify}}\n",
    }
    space.run("index", write(space, files))
    assert holders(space) == []
    assert space.sql("SELECT name FROM nodes WHERE kind = 'route'") == [("POST /hook/{secret}",)]
    space.run("link", "store", "shop")
    assert space.sql("SELECT route_url, match FROM api_links") == [("/hook/{secret}", "exact")]
    assert space.sql("SELECT count(*) FROM quarantine") == [(0,)]


def test_names_that_differ_only_in_a_secret_are_one_node(space):
    space.index({f"{name}.ts": f'import "https://ann:{name}7word@cdn.example.test/lib.js";' for name in "ab"})
    assert space.sql("SELECT count(*) FROM nodes WHERE kind = 'external'") == [(1,)]
    assert space.sql("SELECT count(*) FROM edges WHERE edge_type = 'imports'") == [(2,)]
    assert space.sql("SELECT count(*) FROM quarantine") == [(0,)]


def test_no_table_holds_a_secret_of_the_documents(space):
    space.run("docs", "add", write(space, DOCUMENTS))
    space.run("docs", "index")
    assert holders(space) == []
    assert space.sql("SELECT count(*) FROM documents WHERE status = 'indexed'") == [(len(DOCUMENTS),)]
    ((text, starts, numbers),) = space.sql("SELECT text, starts, numbers FROM document_texts WHERE path LIKE '%.md'")
    assert "DB_PASSWORD=*** first" in text
    assert (text[starts[-1] :].strip(), numbers[-1]) == ("Then restart the till.", 11)
