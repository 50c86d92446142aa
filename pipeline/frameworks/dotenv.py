"""Libraries that read environment variables from a `.env` file: decouple, environ, environs and dotenv."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.calls import Library, reads_env
from pipeline.frameworks.machinery.framework import Framework

FRAMEWORK = Framework(
    declarations=[
        Library("decouple.", [reads_env("config")], language="python"),
        Library(
            "environ.Env environs.",
            [reads_env("Env str bool int float list dict json url path", "0")],
            language="python",
        ),
        Library("io.github.cdimascio.dotenv", [reads_env("get")], language="java"),
        Library("dotenv", [reads_env("var")], language="rust"),
    ],
    rules=Rules(functions={Effect.DEFAULT: "decouple.config"}),
)
