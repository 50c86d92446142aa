"""Entity Framework's models, which are the classes that a context has a `DbSet` of."""

from pipeline.dataflow.engine import Dataflow
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.models import Orm, annotated_name
from pipeline.resolve.program import Symbol

_PACKAGES = "Microsoft.EntityFrameworkCore System.Data.Entity"


def _table(flow: Dataflow, db_set: Symbol, model: Symbol) -> str:
    return annotated_name(flow, model, f"{_PACKAGES} System.ComponentModel", "Table") or db_set.definition.name


MODELS = Orm(
    packages=f"{_PACKAGES} DbContext.",
    methods="Set Add AddAsync AddRange AddRangeAsync Update UpdateRange Remove RemoveRange Attach Find FindAsync Entry",
    holders=r"(Microsoft\.EntityFrameworkCore\.|System\.Data\.Entity\.)?DbSet",
    table_of_field=_table,
)

FRAMEWORK = Framework(packages=_PACKAGES, declarations=[MODELS])
