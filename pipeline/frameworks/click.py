"""The commands of Click and Typer, and what Click calls on its subclasses."""

from pipeline.frameworks.machinery.conventions import CalledMembers, Registered
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    packages="click rich_click typer",
    declarations=[
        Registered(r"((rich_)?click|typer)\.(.*\.)?(command|group|callback|result_callback)", "command"),
        CalledMembers(r"(rich_)?click\..*", r"convert|invoke|main|\w+_commands?|(get|format|make|parse)_\w+"),
    ],
)
