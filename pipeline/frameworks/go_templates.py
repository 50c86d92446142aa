"""Go's html/template."""

from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(packages="html/template")
