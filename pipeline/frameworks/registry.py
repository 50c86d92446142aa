"""Lists every framework. Only the modules for a program's language are imported."""

from importlib import import_module

from pipeline.frameworks.machinery.framework import Framework

EVERY_LANGUAGE = "*"

# Each module of this package with its languages, in the order in which they run.
# `typescript` includes JavaScript, `java` Kotlin, and `cpp` C.
FRAMEWORKS = {
    # Standard libraries
    "stdlib.python": "python",
    "stdlib.python_registries": "python",
    "stdlib.javascript": "typescript",
    "stdlib.go": "go",
    "stdlib.java": "java",
    "stdlib.kotlin": "java",
    "stdlib.dotnet": "csharp",
    "stdlib.rust": "rust",
    "stdlib.c": "cpp",
    "stdlib.ruby": "ruby",
    "stdlib.php": "php",
    "stdlib.swift": "swift",
    # Servers
    "django": "python",
    "flask": "python",
    "fastapi": "python",
    "starlette": "python",
    "express": "typescript",
    "fastify": "typescript",
    "koa": "typescript",
    "hono": "typescript",
    "nestjs": "typescript",
    "net_http": "go",
    "gin": "go",
    "echo": "go",
    "chi": "go",
    "gorilla": "go",
    "spring": "java",
    "jaxrs": "java",
    "micronaut": "java",
    "ktor": "java",
    "aspnet": "csharp",
    "axum": "rust",
    "rocket": "rust",  # before Actix, so that an attribute of no known crate is taken for Rocket's
    "actix": "rust",
    "rails": "ruby",
    "sinatra": "ruby",
    "laravel": "php",
    "symfony": "php",
    "slim": "php",
    "trpc": "typescript",
    "graphql": EVERY_LANGUAGE,
    # Frontends
    "jinja": "python",
    "go_templates": "go",
    "twig": "php",
    "react": "typescript",
    "nextjs": "typescript",
    "react_router": "typescript",
    "tanstack_router": "typescript",
    "swr": "typescript",
    "react_query": "typescript",
    "redux": "typescript",
    "angular": "typescript",
    "vue": "typescript",
    "nuxt": "typescript",
    "svelte": "typescript",
    "astro": "typescript",
    "compose": "java",
    # HTTP clients
    "requests": "python",
    "httpx": "python",
    "aiohttp": "python",
    "axios": "typescript",
    "ky": "typescript",
    "ofetch": "typescript",
    "superagent": "typescript",
    "openapi_clients": "typescript",
    "reqwest": "rust",
    "guzzle": "php",
    "feign": "java",
    # Databases
    "raw_sql": EVERY_LANGUAGE,
    "sqlalchemy": "python",
    "alembic": "python",
    "prisma": "typescript",
    "typeorm": "typescript",
    "knex": "typescript",
    "gorm": "go",
    "jpa": "java",
    "mybatis": "java",
    "room": "java",
    "exposed": "java",
    "entity_framework": "csharp",
    "active_record": "ruby",
    "doctrine": "php",
    # Messages
    "grpc": EVERY_LANGUAGE,
    "kafka": EVERY_LANGUAGE,
    "nats": EVERY_LANGUAGE,
    "rabbitmq": EVERY_LANGUAGE,
    "sqs": EVERY_LANGUAGE,
    "faststream": "python",
    "mediatr": "csharp",
    "bullmq": "typescript",
    "celery": "python",
    "python_signals": "python",
    "sidekiq": "ruby",
    # Tests
    "pytest": "python",
    "python_test_clients": "python",
    "rack_tests": "ruby",
    "phpunit": "php",
    "junit": "java",
    "dotnet_tests": "csharp",
    "jest": "typescript",
    "storybook": "typescript",
    "supertest": "typescript",
    "playwright": "typescript",
    # Serialisation
    "wtforms": "python",
    "serde": "rust",
    "jackson": "java",
    # Feature flags
    "launchdarkly": EVERY_LANGUAGE,
    "openfeature": EVERY_LANGUAGE,
    "unleash": EVERY_LANGUAGE,
    "growthbook": "python typescript",
    "waffle": "python",
    "flipper": "ruby",
    # Settings and processes
    "dotenv": "python java rust",
    "dagger": "java",
    "pydantic": "python",
    "click": "python",
    "pluggy": "python",
    "python_packaging": "python",
    "execa": "typescript",
}


def modules_for(language: str) -> dict[str, str]:
    """The module of each framework of a language."""
    names = (name for name, languages in FRAMEWORKS.items() if {language, EVERY_LANGUAGE} & set(languages.split()))
    return {name: f"{__package__}.{name}" for name in names}


def for_language(language: str) -> dict[str, Framework]:
    return {name: import_module(module).FRAMEWORK for name, module in modules_for(language).items()}
