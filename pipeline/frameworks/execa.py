"""execa, which starts processes."""

from pipeline.frameworks.machinery.calls import Library, runs_process
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    packages="execa", declarations=[Library("execa", [runs_process("execa execaSync execaCommand execaCommandSync")])]
)
