"""A lake in which a shop moves, over three days, from its library's `old` function to the `new` one."""

from tests.advisories.records import record
from tests.workspace import Workspace

DAYS = ["2024-03-01", "2024-03-02", "2024-03-04"]

_CHECKOUT = """\
from corp.api import new, old

def checkout(total):
    if total and total > 1:
        {0}()
    return {0}()

def main(): ...
"""
_CARDS = "import yaml\nfrom corp.api import new, old\n\ndef charge(text):\n    {}()\n    return yaml.load(text)\n"
_LIBRARY = [
    {
        "pyproject.toml": '[project]\nname = "corp"\ndependencies = ["pyyaml==6.0"]\n',
        "corp/__init__.py": "",
        "corp/api.py": "def old(): ...\n\ndef new(): ...\n",
    },
    {},
    {"corp/api.py": "def new(): ...\n"},
]
_SHOP = [
    {
        "CODEOWNERS": "cart/ @acme/cart\n",
        "requirements.txt": "pyyaml==5.3\nrequests\n",
        "cart/basket.py": _CHECKOUT.format("old") + "\ndef refund(): ...\n",
        "pay/cards.py": _CARDS.format("old"),
        "tool/cli.js": "function main() {\n  return 1;\n}\n",
    },
    {
        "CODEOWNERS": "cart/ @acme/cart\npay/ @acme/pay @acme/risk\n",
        "pay/undo.py": "from cart.basket import checkout\n\ndef undo_a_payment_made_twice():\n    checkout(0)\n",
        "tests/test_cart.py": "from cart.basket import checkout\n\ndef test_it():\n    checkout(1)\n",
        "tool/cli.js": "function main() {\n  return 2;\n}\n",
    },
    {
        "cart/basket.py": _CHECKOUT.format("new").replace("new, old", "new"),
        "pay/cards.py": _CARDS.format("new").replace("new, old", "new"),
    },
]
_SETTINGS = """
[rules.pay-stands-alone]
from = "pay/"
forbid = "cart/"
reason = "Payments are sold on their own."

[rules.undo-is-pure]
from = "pay/undo.py"
forbid = "library:yaml"

[trends.old]
title = "What is left of old"
measure = "call_sites"
symbol = "corp.api.old"
by = "team"

[trends.nodes]
sql = "SELECT day, repo, node_count FROM snapshots"

[trends.typo]
measure = "line"
"""


def migration(folder):
    space = Workspace(folder)
    for day, library, shop in zip(DAYS, _LIBRARY, _SHOP, strict=True):
        space.commit(library, f"{day}T12:00:00+00:00", "lib")
        space.commit(shop, f"{day}T12:00:00+00:00")
    space.run("source", "add", folder / "lib", "--team", "platform")
    space.run("source", "add", space.repo)
    space.run("backfill", "--from", DAYS[0], "--to", DAYS[-1])
    with (space.lake / "codelake.toml").open("a") as settings:
        settings.write(_SETTINGS)
    for repo in ("lib", "shop"):
        space.index(repo=repo)
    advisory = record("OSV-1", "PyPI", "pyyaml", "5.4", summary="Loading runs code")
    space.run("advisories", "load", space.write({"OSV-1.json": advisory}, "osv"))
    return space
