"""Reads templates and components: files that mix markup with code."""
