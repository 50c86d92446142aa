"""Language servers: their settings, their processes, and the talk with one of them."""
