"""Analyses the shape of a build's graph: communities, god nodes and import cycles."""
