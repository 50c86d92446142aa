"""The made-up secret is `zebra7quilt`. Tokens are put together here, so that no scanner takes them for real ones."""

from random import Random

import pytest

from extractors.masking import Style, mask

RUN = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j"
NAMED = [
    'DB_PASSWORD = "@"',
    "password: str = '@'",
    'const apiKey: string = "@";',
    'var clientSecret string = "@"',
    'token := "@"',
    'const SECRET: &str = "@";',
    ":api_key => '@'",
    '{"accessToken": "two \\" words @"}',
    'settings["SECRET_KEY"] = b"@"',
    'SECRET_KEY = (\n    "@"\n)',
    'PRIVATE_KEY = """\nline\n@\n"""',
    'os.getenv("STRIPE_KEY", "@")',
    'env("DB_PASS", default="@")',
    'process.env.JWT_SECRET || "@"',
    'ENV.fetch("TOKEN") { "@" }',
    '@Value("${db.password:@}")'.replace("@V", "V"),
    '<add key="SmtpPassword" value="@" />',
    'variable "db_password" {\n  type = string\n  default = "@"\n}',
    "CREATE USER shop WITH PASSWORD '@';",
    "CREATE USER shop IDENTIFIED BY '@';",
    'headers = {"Authorization": "Bearer @"}',
    'connect("Server=db;User Id=shop;Password=@;Pooling=true")',
    "kind: Secret\ndata:\n  anything: @\n  tls.crt: |\n    note: @\ntype: Opaque",
    '{"kind": "Secret", "stringData": {"a": "}", "b": "@"}}',
    "stringData: {anything: @}\nkind: 'Secret'",
    "secretGenerator:\n- name: db\n  literals:\n  - anything=@\n",
]
WRITTEN = [
    "export PGPASSWORD=@ && psql",
    "environment: {POSTGRES_PASSWORD: @, POSTGRES_DB: shop}",
    "- MYSQL_ROOT_PASSWORD=@",
    "password = @",
    "**Password:** @",
    "password: @  # for staging",
    "- name: DB_PASSWORD\n  value: @",
    "PASSWORD: ${PASSWORD:-@}",
    "private_key: |\n  first\n  @\n",
    "<password>@</password>",
    "The admin password is @, until March.",
    "The password is `@`.",
    "redis-server --requirepass @",
    "login --password @ --verbose",
    "ENV API_TOKEN @",
    "curl -s -u ann:@ localhost",
    "mysql -u root -p@ shop",
    "Authorization: Basic @",
]
SHAPED = [
    "postgresql://shop:@%40db/shop".replace("%40", "\0"),
    "amqp://shop:a/b\0@\0queue",
    "https://example.test/a?page=2&access_token=@",
    "https://hooks.example.test/services/T01/B02/@" + RUN,
    f"https://@{RUN}\0example.test/shop.git",
    *(f"use {prefix}{RUN}@ here" for prefix in ("ghp" + "_", "xoxb" + "-12-", "sk" + "_live_", "sk" + "-proj-")),
    f"eyJ{RUN}.eyJ{RUN}.@",
    "-----BEGIN RSA PRIVATE" + f" KEY-----\n{RUN}\n@\n-----END RSA PRIVATE KEY-----",
]


def written(sample):
    return sample.replace("@", "zebra7quilt").replace("\0", "@")


@pytest.mark.parametrize(
    ("samples", "style"),
    [
        *((SHAPED, style) for style in Style),
        *((NAMED, style) for style in (Style.CODE, Style.PROSE, Style.CONFIG)),
        *((WRITTEN, style) for style in (Style.PROSE, Style.CONFIG)),
        (["password: two words @", "secrets:\n  stripe: @\n"], Style.CONFIG),
        (['region = "@"', 'a = { "b" = ["@"] }', "a = <<EOT\n@\nEOT\n", '{"a": "@"}'], Style.VALUES),
    ],
)
def test_secrets_are_masked_and_lines_keep_their_numbers(samples, style):
    results = {text: mask(text, style) for text in map(written, samples)}
    assert [result for result in results.values() if "zebra" in result or "quilt" in result] == []
    assert all(result.count("\n") == text.count("\n") for text, result in results.items())


def test_what_surrounds_a_secret_stays():
    manifest = (
        "kind: Secret\nmetadata:\n  name: db\ndata:\n  USER: {}\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  A: b\n"
    )
    assert mask(manifest.format("c2hvcA=="), Style.CONFIG) == manifest.format("***")
    assert mask("redis://ann:x@cache:6379/0?db=2", Style.NAME) == "redis://ann:***@cache:6379/0?db=2"
    assert mask("{PASSWORD: x1, DB: shop}", Style.CONFIG) == "{PASSWORD: ***, DB: shop}"


@pytest.mark.parametrize(
    ("text", "style"),
    [
        (":param token: the token to send\n:type token: str\npassword (str): At least 8 letters.", Style.PROSE),
        ("The password is hashed, and the token is sent by mail.", Style.PROSE),
        ("token = lexer.next()\nmax_tokens = 4096\ntokenizer: wordpiece\nauthor: ann\nbypass: all", Style.PROSE),
        ("secretName: db\nTOKEN_URL: /login\npassword: ${DB_PASSWORD}\ntoken: ${{ secrets.TOKEN }}", Style.CONFIG),
        ("def login(password: str, token: Token = None, key=name) -> Token::Ident", Style.CODE),
        ('if token == "end": password = read(token)\nfields = ["password", "email"]', Style.CODE),
        ("https://example.test:8443/@ann/commit/0123456789abcdef0123456789abcdef01234567", Style.PROSE),
        ("token:create npm_package_version sk-learn-compatible-estimators ssh://git@example.test/a", Style.NAME),
    ],
)
def test_other_text_is_left_alone(text, style):
    assert mask(text, style) == text


def test_any_mixture_keeps_its_lines_and_loses_its_shaped_secrets():
    random, samples = Random(0), [written(sample) for sample in NAMED + WRITTEN]
    for _ in range(500):
        pieces = [text[random.randrange(4) : random.randrange(4, 80)] for text in random.choices(samples, k=6)]
        pieces.insert(random.randrange(6), "\nredis://ann:mango4fence@cache\n")
        text = "".join(piece + random.choice(" \n") for piece in pieces)
        result = mask(text, random.choice(list(Style)))
        assert "mango" not in result and result.count("\n") == text.count("\n")
