"""What the shape of a build's graph says: communities, god nodes and import cycles."""
