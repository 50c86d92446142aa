"""Joins external names to the packages that provide them. It writes the table `external_packages`.

Take `import yaml` in `api/main.py`, and `PyYAML` in `api/requirements.txt`. The graph has the external nodes `yaml` and
`yaml.safe_load`, and `dependencies` has the package `pyyaml`.

1. `table.py` takes each file's external names to the ecosystem of its language, here `python.py`.
2. The ecosystem's `module` cuts a name down to what is imported, `yaml`, and drops the standard library.
3. Its `providers` lists the repository's packages that may provide the module, best first. `yaml` is one of the names
   that `python_names.py` knows.
4. `projects.py` prefers those that a manifest or lock file at or above `api/` names.

No package is installed or downloaded. So where an ecosystem lets a package choose its modules' names, a match may be a
guess, and its `basis` says so.
"""
