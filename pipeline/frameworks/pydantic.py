"""Pydantic: a field counts as its default, and a model runs its validators and those of the models in its fields."""

from extractors.facts import Role
from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.conventions import CalledMembers, Registered, subclasses_of
from pipeline.frameworks.machinery.framework import Framework, Scan

MODEL = r"(pydantic(_settings)?|sqlmodel|ninja)\.(\w+\.)?(Base(Model|Settings)|RootModel|SQLModel|Schema)"


def _link_nested_models(scan: Scan) -> None:
    models = subclasses_of(scan, MODEL)
    holders = set(models)
    for model in models:
        for site in scan.code.callers(model, Role.TYPE_HINT):
            if site.enclosing.kind == "field" and site.enclosing.parent in holders:
                scan.findings.runs(site.enclosing, model, site)


FRAMEWORK = Framework(
    packages="pydantic sqlmodel",
    rules=Rules(functions={Effect.FALLBACK: "pydantic.Field"}),
    declarations=[
        Registered(r"pydantic\.(\w+\.)?(\w*validator|\w+_serializer|computed_field)"),
        CalledMembers(MODEL, r"model_post_init|settings_customise_sources|Config", with_fields=True),
    ],
    find=_link_nested_models,
)
