"""The models of SQLAlchemy, Flask-SQLAlchemy and SQLModel."""

import re

from pipeline.dataflow.engine import Dataflow
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.models import Orm, class_setting, declared_member, snake_case
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol

_PACKAGES = "sqlalchemy flask_sqlalchemy sqlmodel"
_FLASK_MODEL = re.compile(r"flask_sqlalchemy\..*\.Model")


def _table(flow: Dataflow, cls: Symbol) -> str | None:
    if not cls.definition.bases:
        return None
    if name := class_setting(flow, cls, "__tablename__"):
        return name
    if declared_member(cls, "__abstract__"):
        return None
    bases = [outside_name(base) for base in flow.evaluator.ancestry.bases_outside(cls)]
    if any(map(_FLASK_MODEL.fullmatch, bases)):
        return snake_case(cls.definition.name)
    is_table = "sqlmodel.SQLModel" in bases and re.search(r"\btable\s*=\s*True", cls.definition.signature)
    return cls.definition.name.lower() if is_table else None


MODELS = Orm(packages=_PACKAGES, methods="save delete add merge refresh", table_of=_table)

FRAMEWORK = Framework(packages=_PACKAGES, declarations=[MODELS])
