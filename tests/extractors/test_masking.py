"""The made-up secret is `zebra7quilt`. Tokens are put together here, so that no scanner takes them for real ones."""

from random import Random
from string import ascii_letters, digits

import pytest

from extractors.masking import Style, mask
from extractors.masking.shapes import is_token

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
    "kind: secret\ndata:\n  anything: @",
    "secretGenerator:\n- name: db\n  literals:\n  - anything=@\n",
    "kind: Secret\ndata:\n# the database\n  anything: @\n  # old: @\n  other: @\n",
    '{"kind":"Secret","data":{"a":"@==","b":"@"}}',
    'get(url, auth=("admin", "@"))',
    'get(url, auth=HTTPBasicAuth(user, "@"))',
    'auth = ["admin", "@"]',
    '{"secrets":{"db":"@","more":{"a":["@"]}}}',
    '{"passwords":["@", "@"]}',
    'API_KEYS: list[str] = [\n    "@",  # Ann\'s\n    "@",\n]',
    '{"Jwt":{"Issuer":"shop","Key":"@"}}',
    '{\n  "Jwt": {\n    "Issuer": "shop",\n    "Key": "@"\n  }\n}',
    '[\n  {\n    "ParameterValue": "@",\n    "ParameterKey": "DBPassword"\n  }\n]',
    '[{"ParameterKey":"DBPassword","ParameterValue":"@"}]',
    '<add value="@" key="SmtpPassword" />',
    'variable "db_password" {\n  validation {\n    condition = length(var.x) > 8\n  }\n\n  default = "@"\n}',
    '[secrets]\ndb = "@"\n\nmail = [\n  "@",\n]',
    '[jwt]\nissuer = "shop"\nkey = "@"',
    'secrets.db = "@"',
    'password = "first" + "@"',
    'password = "first" +\n    middle + "@"',
    'password = ("first"\n    "@")',
    'password = "first" \\\n    "@"',
    "password = `first\n@`;",
    'password: "first\n  @"',
    "password: 'it''s-@'",
    'user.setPassword("@");',
    'request.header(Headers.AUTHORIZATION, "Basic @")',
    'char password[] = "@";',
    'char password[32] = "@";',
    '#define API_KEY "@"',
    '{"a":"' + "b" * 600 + '","password":"+@"}',
    'passwords = []string{"@"}',
    'get(url, auth=("@", ""))',
    '"secrets":\n{\n  "db_url": "@"\n}',
    'READ_ONLY_TOKEN = "@"',
    "kind: Secret\ndata:\n  a:\n    @=@\nstringData: {b: @=@}",
    'run(["redis-cli", "-a", "@"])',
    *(f'{name} = "@"' for name in ("stripe_key", "jwt_key", "db_pw", "DBPASS", "passWord", "APIKEY", "Jwt__Key")),
    *(f'{name} = "@"' for name in ("PASSWORD_SQLSERVER", "PASSWORD_SUPERUSER", "PASSWORD_SQL_USER", "API_KEY_REPORT")),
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
    '<entry name="password">@</entry>',
    "The admin password is @, until March.",
    "The password is `@`.",
    "redis-server --requirepass @",
    "login --password @ --verbose",
    "ENV API_TOKEN @",
    "curl -s -u ann:@ localhost",
    "mysql -u root -p@ shop",
    "Authorization: Basic @",
    "password: @(2024)",
    "password: Summer(2024)@",
    "PASSWORD=Summer(@)",
    "password: first\n  @\n",
    "password=first\\\n@",
    "- {name: DB_PASSWORD, value: @}",
    "- {value: @, name: DB_PASSWORD}",
    "- name: A\n  value: b\n- value: @\n  name: DB_PASSWORD\n- name: C\n  value: d",
    "- name: DB_PASSWORD\n  # for staging\n  value: |\n    @",
    "- ParameterKey: DBPassword\n  ParameterValue: @",
    "--parameters ParameterKey=A,ParameterValue=b ParameterKey=DBPassword,ParameterValue=@",
    "<name>db.password</name>\n<value>@</value>",
    "stripe_key: @",
    "api_keys:\n  - @\n  - '@'",
    "api_keys:\n- @",
    "api_keys: [@, @]",
    "password:\n  staging: @",
    "secret:\n  db: @",
    "token:\n  type: static\n  value: @",
    "jwt:\n  issuer: shop\n  key: @",
    "[secrets]\ndb = @",
    "command:\n  - --requirepass\n  - @",
    "requirepass @",
    "Server=db;Password=two @;Pooling=true",
    "**Password:** @ (staging)",
    "docker login -u ann -p @ registry.example.test",
    "docker login \\\n  -p '@'",
    "sshpass -p @ ssh host",
    "sshpass -p@ ssh host",
    "redis-cli -h cache -a @ ping",
    "sqlplus scott/@\0db",
]
TABLES = [
    "| DB_PASSWORD | @ |",
    "| Name | Meaning | Default |\n|---|---|---|\n| `DB_PASSWORD` | For the shop | `@` |",
    "| User | Password |\n|---|---|\n| ann | @ |\n| bob | `@` |",
]
SHAPED = [
    "postgresql://shop:@%40db/shop".replace("%40", "\0"),
    "amqp://shop:a/b\0@\0queue",
    "postgres://shop:%40@\0db",
    "postgres://shop:$@\0db",
    "postgres://app\0server:@\0db",
    "root:@\0tcp(db:3306)/shop",
    "jdbc:oracle:thin:scott/@\0db",
    f"https://example.test/back?code=@{RUN}",
    "https://example.test/a?page=2&access_token=@",
    "https://hooks.example.test/services/T01/B02/@" + RUN,
    f"https://@{RUN}\0example.test/shop.git",
    *(f"use {prefix}{RUN}@ here" for prefix in ("ghp" + "_", "xoxb" + "-12-", "sk" + "_live_", "sk" + "-proj-")),
    f"eyJ{RUN}.eyJ{RUN}.@",
    "-----BEGIN RSA PRIVATE" + f" KEY-----\n{RUN}\n@\n-----END RSA PRIVATE KEY-----",
]


def written(sample, secret="zebra7quilt"):
    return sample.replace("@", secret).replace("\0", "@")


# A name must be enough: the second secret is a plain word, which nothing else would mask.
@pytest.mark.parametrize("secret", ["zebra7quilt", "zebraquilt"])
@pytest.mark.parametrize(
    ("samples", "style"),
    [
        *((SHAPED, style) for style in Style),
        *((NAMED, style) for style in (Style.CODE, Style.PROSE, Style.CONFIG)),
        *((WRITTEN, style) for style in (Style.PROSE, Style.CONFIG)),
        (TABLES, Style.PROSE),
        (
            ["password: two, words @", "- PASSWORD=two @", "password: my.word(@)", "secrets:\n  stripe: @\n"],
            Style.CONFIG,
        ),
        (['region = "@"', 'a = { "b" = ["@"] }', "a = <<EOT\n@\nEOT\n", '{"a": "@"}'], Style.VALUES),
    ],
)
def test_secrets_are_masked_and_lines_keep_their_numbers(samples, style, secret):
    texts = [written(sample, secret) for sample in samples if "7" in secret or "password is @" not in sample]
    results = {text: mask(text, style) for text in texts}
    assert [result for result in results.values() if "zebra" in result or "quilt" in result] == []
    assert all(result.count("\n") == text.count("\n") for text, result in results.items())


def test_what_surrounds_a_secret_stays():
    manifest = (
        "kind: Secret\nmetadata:\n  name: db\ndata:\n  USER: {}\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  A: b\n"
    )
    assert mask(manifest.format("c2hvcA=="), Style.CONFIG) == manifest.format("***")
    assert mask("redis://ann:x@cache:6379/0?db=2", Style.NAME) == "redis://ann:***@cache:6379/0?db=2"
    assert mask("{PASSWORD: x1, DB: shop}", Style.CONFIG) == "{PASSWORD: ***, DB: shop}"
    assert mask('get(auth=("ann", "x"), to="b")', Style.PROSE) == 'get(auth=("ann", "***"), to="b")'
    records = "- value: a\n  name: A\n- value: {}\n  name: PASSWORD\n- value: c\n  name: C"
    assert mask(records.format("b"), Style.CONFIG) == records.format("***")
    sections = '[secrets]\ndb = "{}"\n[server]\nroot = "a"'
    assert mask(sections.format("b"), Style.CONFIG) == sections.format("***")


def test_a_possibly_secret_name_masks_only_what_looks_generated():
    assert (
        mask(f"key: name\nkey: {RUN}\npin: 13\npin: 7788001", Style.CONFIG) == "key: name\nkey: ***\npin: 13\npin: ***"
    )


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
        ("services:\n  auth:\n    image: shop/auth:1.2\n    ports:\n      - 80:80\n    restart: always", Style.CONFIG),
        ("token-service:\n  build: .\n  restart: always\nvault-secret:\n  image: a\n  restart: always", Style.CONFIG),
        ("/oauth/token:\n  post:\n    summary: Get one\n    operationId: oauth2Token", Style.CONFIG),
        ("secret:\n  secretName: db\n  items:\n    - key: user\n      path: user.txt", Style.CONFIG),
        ("password:\n  type: string\n  description: Of the user\nsecrets:\n  db:\n    file: ./db.txt", Style.CONFIG),
        (
            "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n- name: A\n  value: b",
            Style.CONFIG,
        ),
        ("id-token: write\nsecrets: inherit\ncache:\n  key: modules", Style.CONFIG),
        ('SORT_KEY = "name"\nprimaryKey = "id"\nget_secret("db")\nword = input("Password: ") or "none"', Style.CODE),
        ("https://example.test/a?code=python&sort_key=name ssh://git@example.test:team/a@v1", Style.PROSE),
        ("The password is 12-64 characters. The token is base64-encoded. Pass --token to log in.", Style.PROSE),
        ('You can pass `limit`. <param name="token">The one to send</param> pressKey("v")', Style.PROSE),
        ("def h(max_token=4096, token_budget=8000)", Style.CODE),
        (":type token: Token\n:type token: :class:`x.Token`\ncredentials:\n    Those of the user.", Style.PROSE),
        ("| Token | Meaning |\n|---|---|\n\ndocker run --name mongo -p 27017:27017 mongo", Style.PROSE),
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


@pytest.mark.parametrize(
    "segment",
    ["getUserAccountDetails2", "oauth2AuthorizationCallback", "listS3BucketsForAccount", "convertBase64ToPdfDocument"],
)
def test_a_long_name_with_a_number_is_not_a_token(segment):
    assert not is_token(segment)


@pytest.mark.parametrize("letters", ["abcdef", ascii_letters])
def test_random_tokens_do_not_read_as_words(letters):
    random = Random(0)
    assert all(is_token("".join(random.choices(letters + digits, k=31)) + "7") for _ in range(500))
