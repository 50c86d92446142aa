"""The word lists that the entity rules use: words that cannot be part of a name, and words that show a name's kind."""

from enum import StrEnum


class Kind(StrEnum):
    PERSON = "person"  # or a team
    SYSTEM = "system"
    TOOL = "tool"
    PROJECT = "project"
    DECISION = "decision"
    FILE = "file"
    TASK = "task"
    CONCEPT = "concept"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words(
    """the a an our its their his her my your this that these those each every all both some several many
    existing current same own main single separate dedicated additional another two three multiple various
    known latest recent actual whole entire"""
)
PREPOSITIONS = _words("of in on for with at from within across behind under inside about throughout between during")
MODALS = _words("will shall must can cannot could may might should would 'll 'd")
ADVERBS = _words(
    "also now still already always then just often first today yesterday again instead therefore thus however"
)
GRAMMAR = (
    DETERMINERS
    | PREPOSITIONS
    | MODALS
    | ADVERBS
    | _words(
        """i we you he she it they me us him them one ones who whom whose which what when where why how there here
    itself themselves everyone anyone someone everything anything something nothing nobody none any other others
    and or but nor so as if unless whether because since while whilst although though until once than such like
    to by into onto over via per through between about after before during without against around upon up down out
    off along among rather either neither not no never longer more most less few very too well only even yet etc
    e.g i.e e.g. i.e. above below eg ie vs be is are was were been being am 's 're 've 'm has have had having
    do does did done doing yes please thanks thank maybe perhaps able due going together back away anymore
    depends_on worked_on tomorrow last next lot lots much enough sure further moreover furthermore hence
    otherwise regardless somewhat ago soon later earlier sometimes somehow whatever"""
    )
)
# Nouns and adjectives that end like an adverb or a participle.
NOT_INFLECTED = _words("assembly family anomaly supply reply nightly daily weekly monthly feed seed speed red embed")

_VERBS = """use depend rely require need maintain cause replace supersede supercede migrate provide allow include
    ensure enable contain create add remove make take get give go come become keep let want see say mean seem
    expose define implement consider decide agree communicate propose suggest continue remain follow send
    receive happen fail try avoid prevent introduce adopt investigate configure manage leverage utilise utilize write
    know think discuss ask tell exist reduce improve serve apply choose explore evaluate verify determine"""
VERBS = frozenset(
    form
    for verb in _VERBS.split()
    for stem in [verb[:-1] + "i" if verb[-1] == "y" and verb[-2] != "a" else verb]
    for form in (verb, stem + ("es" if stem[-1] in "io" else "s"), verb.removesuffix("e") + "ing")
) | _words(
    """owns owning runs running ran built wrote written made took got gave went came kept said sent led broke broken
    became brought found began chose chosen
    works working leads leading results resulting triggering dependent reliant responsible"""
)
# Verbs where a command or an infinitive would stand, and nouns elsewhere.
NOUN_OR_VERB = _words(
    """update move build run set check test deploy store support switch upgrade install change start stop fix review
    delete read call host monitor handle note look work access connect share open close merge release document
    lead result trigger track report return pass push pull find put show help plan drop scale restart"""
)

# A phrase that ends in one of these is too vague to be an entity, unless it contains a name.
VAGUE = _words(
    """approach way thing issue problem change solution option case user people customer time work part number amount
    set type kind example reason step detail information value level effort support feature one version option
    requirement need use result point idea question place end order behalf lack fact purpose benefit code alternative
    resource component consideration knowledge understanding name day week month year hour minute"""
)
# "A mix of X" and "an instance of X" mean X.
CONTAINERS = _words(
    "instance version copy combination mix set number series installation use pair group couple range variety majority"
)
# A cause or an effect even without a modifier.
MISHAPS = _words("outage downtime incident failure crash deadlock overflow timeout regression degradation disruption")
# These do not make a common noun a name, as "billing" does in "billing service".
EMPTY_MODIFIERS = _words(
    """different specific common standard simple small large big good better best certain particular individual
    appropriate relevant necessary significant proper correct similar future previous following above possible
    extra minimal full real special careful explicit manual regular high low higher lower potential unknown"""
)

HEADS = {
    head: kind
    for kind, heads in {
        Kind.PERSON: "team squad guild committee",
        Kind.SYSTEM: """system service server gateway api database cluster queue cache platform pipeline app application
            backend frontend handler worker operator controller proxy store flow engine daemon scheduler registry
            broker balancer module""",
        Kind.TOOL: "tool library framework cli sdk plugin package script compiler linter",
        Kind.PROJECT: "project initiative programme repository repo",
        Kind.DECISION: "decision adr rfc proposal",
        Kind.TASK: "task migration integration rollout upgrade refactor rewrite review audit ticket cleanup redesign",
        Kind.CONCEPT: "outage incident pattern anti-pattern policy strategy protocol leak mismatch regression",
    }.items()
    for head in heads.split()
}

# Tools that a model trained on news takes for people, places or plain words, each with its other names.
TOOLS = {
    spelling.casefold(): names.split("=")[0]
    for names in _words(
        """Airflow Angular Ansible Apache Argo AWS Azure Bazel Cassandra Celery ClickHouse Dagster Datadog Django Docker
    DuckDB DynamoDB Elasticsearch FastAPI Flask Git GitHub GitLab Grafana GraphQL gRPC Hadoop Istio Java JavaScript
    Jenkins Jira Kafka Keycloak Kibana Kotlin Kubernetes=k8s Linux Memcached MongoDB=mongo MySQL nginx Node.js npm
    Okta OpenSearch PostgreSQL=postgres Prometheus Python RabbitMQ Redis Ruby Rust S3 Sentry Snowflake SQLite Terraform
    TypeScript Ubuntu Vue Webpack ZooKeeper Cloudflare Fastly Helm Heroku PagerDuty Puppet"""
    )
    for spelling in names.split("=")
}
