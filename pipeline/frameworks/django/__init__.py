"""Django and Django REST framework: URL configurations, views, models, settings, signals and commands.

Its templates are read by `jinja.py`, and its test client by `python_test_clients.py`, which it shares with others.
"""

from pipeline.frameworks.django.conventions import CONVENTIONS, link_admin_requests, link_commands
from pipeline.frameworks.django.models import MODELS
from pipeline.frameworks.django.settings import link_settings
from pipeline.frameworks.django.signals import link_signals
from pipeline.frameworks.django.urls import find_routes
from pipeline.frameworks.machinery.framework import Framework, Scan


def _find(scan: Scan) -> None:
    for find in (find_routes, link_settings, link_signals, link_commands, link_admin_requests):
        find(scan)


FRAMEWORK = Framework(packages="django rest_framework", declarations=[MODELS, *CONVENTIONS], find=_find)
