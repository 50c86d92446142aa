"""A tiny web shop. The tutorial indexes it; nothing runs it."""
