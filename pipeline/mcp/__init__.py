"""Offers queries on the lake to coding agents, as tools of the Model Context Protocol."""
