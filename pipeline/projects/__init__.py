"""Links several repositories as one system: joins their HTTP calls to their routes, and traces flows through them."""
