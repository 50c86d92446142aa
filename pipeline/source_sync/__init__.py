"""Keeps the sources in codelake.toml in step with a GitHub organisation or a GitLab group. It clones nothing.

For `codelake source sync github:acme`, `hosts` finds the API and the token in the environment, and lists acme's
repositories through `client`. `plan` compares that listing with the sources: it knows a repository by the host's
number, so a renamed one keeps its name in the lake. `syncing` writes the result into codelake.toml in one edit.
"""
