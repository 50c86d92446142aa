"""The methods of serde's traits. The functions that its attributes name are read with the other Rust attributes."""

from pipeline.frameworks.machinery.conventions import CalledMembers
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    packages="serde",
    declarations=[
        CalledMembers(r"serde\.(\w+\.)?(Serialize|Deserialize(Seed)?)", "(de)?serialize", "serializer"),
        CalledMembers(r"serde\.de\.Visitor", r"expecting|visit_\w+", "serializer"),
    ],
)
