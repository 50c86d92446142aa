"""Extractors for formats that are not programming languages, such as Dockerfiles, Kubernetes manifests and SQL.

Each one defines nodes, offers keys and adds links through an `outline.Outline`.
"""
