"""Alembic's migrations."""

from pipeline.frameworks.machinery.conventions import Loaded
from pipeline.frameworks.machinery.framework import Framework

# A configuration may keep its revisions in any folder. With several databases, each has its own pair of functions.
MIGRATIONS = Loaded(r"(versions|revisions|migrations?|alembic)/.+\.py", r"(up|down)grade(_\w+)?", "migration")

FRAMEWORK = Framework(packages="alembic flask_alembic flask_migrate", declarations=[MIGRATIONS])
