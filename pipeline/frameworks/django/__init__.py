"""Django and Django REST framework: URL configurations, views and models."""

from pipeline.frameworks.django.models import MODELS
from pipeline.frameworks.django.urls import find_routes
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(packages="django rest_framework", declarations=[MODELS], find=find_routes)
