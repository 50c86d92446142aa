"""The entities of JPA, as Hibernate and Spring Data use them."""

from pipeline.dataflow.engine import Dataflow
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.models import Orm, annotated_name, annotations_named
from pipeline.resolve.program import Symbol

_PACKAGES = "javax.persistence jakarta.persistence org.springframework.data org.hibernate"


def _table(flow: Dataflow, cls: Symbol) -> str | None:
    if not any(annotations_named(flow, cls, _PACKAGES, "Entity", "Table")):
        return None
    given = (annotated_name(flow, cls, _PACKAGES, annotation) for annotation in ("Table", "Entity"))
    return next(filter(None, given), cls.definition.name)


MODELS = Orm(
    packages=f"{_PACKAGES} EntityManager.",
    methods="""save saveAll saveAndFlush saveAllAndFlush findById findAll findAllById findOne findBy existsById exists
        count delete deleteById deleteAll deleteAllById deleteAllInBatch getById getOne getReferenceById insert
        persist merge remove find getReference refresh createQuery createNamedQuery""",
    table_of=_table,
    holders=r"org\.springframework\.data\..*Repository|(Jpa|(List)?(Crud|PagingAndSorting))Repository",
)

FRAMEWORK = Framework(packages=_PACKAGES, declarations=[MODELS])
