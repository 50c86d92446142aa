"""Runs on several machines: Celery on Redis hands them out, PostgreSQL records them. Needs the extra `cluster`."""
