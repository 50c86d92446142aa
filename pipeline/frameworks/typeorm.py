"""TypeORM's entities and repositories."""

from pipeline.dataflow.engine import Dataflow
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.models import Orm, annotated_name, annotations_named, snake_case
from pipeline.resolve.program import Symbol

_PACKAGES = "typeorm @nestjs/typeorm"


def _table(flow: Dataflow, cls: Symbol) -> str | None:
    if not any(annotations_named(flow, cls, _PACKAGES, "Entity", "ViewEntity")):
        return None
    return annotated_name(flow, cls, _PACKAGES, "Entity") or snake_case(cls.definition.name)


MODELS = Orm(
    packages=_PACKAGES,
    methods="""find findBy findOne findOneBy findOneOrFail findOneByOrFail findAndCount findAndCountBy findByIds
        count countBy exists existsBy save insert update upsert delete remove softDelete softRemove
        restore increment decrement clear query createQueryBuilder getRepository from into""",
    table_of=_table,
    holders=r"typeorm\b.*Repository",
)

FRAMEWORK = Framework(packages=_PACKAGES, declarations=[MODELS])
