"""Not read yet."""

from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(packages="feign")
