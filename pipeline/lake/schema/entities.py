"""The tables of the entities that documents name, their relations, and their links to the code."""

from pipeline.lake.schema.documents import DOCUMENT_PATH
from pipeline.lake.schema.graph import EDGES, NODE_HASH, NODES
from pipeline.lake.table import Column, Table

ENTITIES = "entities"
DOCUMENT_EDGES = "document_edges"  # a layer beside each build, shown while that build is current
PRECOMPUTED_DEPTH = 3  # of `entity_neighbourhoods`

ENTITY_ID = Column("entity_id", "VARCHAR", "The entity's id, which follows from its name.")
_RELATION = (
    ENTITY_ID._replace(name="source_id", description="The entity that the relation starts from."),
    Column("relation", "VARCHAR", "`owns`, `depends_on`, `uses`, `worked_on`, `caused` or `supersedes`."),
    ENTITY_ID._replace(name="target_id", description="The entity that it leads to."),
)
_EVIDENCE = (
    DOCUMENT_PATH,
    Column("place", "VARCHAR", "Where the sentence starts, such as `line 12` or `page 3`."),
    Column("sentence", "VARCHAR", "The sentence, without its markup."),
)

TABLES = (
    Table(
        "entities",
        "The people and things that the documents name.",
        (
            ENTITY_ID,
            Column("name", "VARCHAR", "Its fullest or most frequent name."),
            Column(
                "kind", "VARCHAR", "`person`, `system`, `tool`, `project`, `decision`, `file`, `task` or `concept`."
            ),
            Column("aliases", "VARCHAR[]", "Its other names."),
            Column("name_keys", "VARCHAR[]", "Its names without case, separators or plural, for looking it up."),
            Column("mention_count", "INTEGER", "The sentences that name it."),
            Column("degree", "INTEGER", "The other entities that it has a relation with."),
        ),
        key=("entity_id",),
        scope=ENTITIES,
    ),
    Table("entity_mentions", "Each sentence that names an entity.", (ENTITY_ID, *_EVIDENCE), scope=ENTITIES),
    Table(
        "entity_relations",
        "Each sentence that asserts a relation. The view `relations` has the names.",
        (*_RELATION, *_EVIDENCE),
        scope=ENTITIES,
    ),
    Table(
        "entity_neighbourhoods",
        "The relations within three steps of each of the best connected entities.",
        (ENTITY_ID, Column("depth", "INTEGER", "The step that reaches the relation, from 1."), *_RELATION),
        key=("entity_id", "source_id", "relation", "target_id"),
        scope=ENTITIES,
    ),
    Table(
        "entity_nodes",
        "The nodes that an entity is: a person's authors and owners, a file, a symbol, a service.",
        (ENTITY_ID, NODE_HASH),
        key=("entity_id", "node_hash"),
        scope=ENTITIES,
    ),
    NODES.extension("document_nodes", "A node for each document that names the repository's code.", DOCUMENT_EDGES),
    EDGES.extension("document_edges", "`documents` from a document to each symbol or file it names.", DOCUMENT_EDGES),
)
