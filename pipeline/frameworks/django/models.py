"""Names the table of each Django model."""

import re

from pipeline.dataflow.engine import Dataflow
from pipeline.frameworks.machinery.models import Orm, class_setting, declared_member
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.program import Symbol

_MODEL = re.compile(r"django\.(db\.models\.(base\.)?Model|contrib\.auth\..*\.Abstract(Base)?User)")


def _table(flow: Dataflow, cls: Symbol) -> str | None:
    bases = flow.evaluator.ancestry.bases_outside(cls) if cls.definition.bases else ()
    if not any(_MODEL.fullmatch(outside_name(base)) for base in bases):
        return None
    meta = declared_member(cls, "Meta")

    def option(name: str) -> str | None:
        return class_setting(flow, meta, name) if meta else None

    if option("abstract") not in (None, "False"):
        return None
    folder = re.sub(r"(^|/)models(/.*|\.py)$|/?[^/]*$", "", cls.unit.path, count=1)
    app = option("app_label") or folder.rpartition("/")[2]
    return option("db_table") or f"{app}_{cls.definition.name}".lower().lstrip("_")


MODELS = Orm(packages="django", methods="save asave delete adelete add", table_of=_table)
