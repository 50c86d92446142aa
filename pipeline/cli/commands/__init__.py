"""The commands, which `pipeline.cli.app` lists. Each imports what it needs inside its function, to start faster."""
