"""A lake in S3, Google Cloud Storage or Azure Blob Storage. All but `url` need the extra `cloud`.

- `url` reads a lake's URL, and chooses the local folder for its cache and drafts.
- `client` sends the requests, and `failures` explains those that fail.
- `leases` are the locks, and `store` implements the lake's `Store` with them.
- `file_system` lets DuckDB read byte ranges through the store.

To publish, a writer takes the lease `locks/repo-shop`, which a thread then renews. It puts the build's tables. For each
ref it reads the ref's version, confirms that the lease is still its own, and puts the ref on the condition that the
version is unchanged. A writer that was paused fails at the confirmation. If it was paused just after that, its put
fails, since whoever takes over a lease first gives each ref a new version.
"""
