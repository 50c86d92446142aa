"""Several repositories as one system: their calls joined to their routes, and the flows through them."""
