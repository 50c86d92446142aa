"""Reads the packages that manifests declare and lock files pin. No package manager is run, and no registry is asked.

Take a `package.json` with `"devDependencies": {"jest": "^29"}`, and a `yarn.lock` beside it.

1. Each file is read alone, into one of the `records`. `npm.read_package` gives a `Manifest` that declares `jest` with
   the scope `dev`. `yarn_lock.read` gives a `Lock`: its packages, which of them needs which, and that `jest@^29` means
   29.7.0. `reading.reader` removes credentials from the record, and packs it into `Facts.dependencies`.
2. `linking.link` gets the records of all files. First `workspaces`, `maven`, `gradle` and `nuget` give each manifest
   what it inherits from other files. Then `locks` pairs manifests with lock files: the declared `jest` gets the
   resolved version 29.7.0, the locked one is direct, and all that only it leads to has the scope `dev`.

`registry.py` says which function reads which file.
"""
