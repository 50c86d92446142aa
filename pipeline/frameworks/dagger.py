"""Dagger and Hilt, which write the code that constructs a class and passes it what a module provides."""

from pipeline.frameworks.machinery.beans import Container
from pipeline.frameworks.machinery.framework import Framework

CONTAINER = Container(
    components="Module HiltViewModel HiltWorker HiltAndroidApp AndroidEntryPoint", factories="Provides Binds"
)
FRAMEWORK = Framework(packages="dagger.", declarations=[CONTAINER])
