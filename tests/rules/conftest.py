import json

import pytest

from tests.workspace import Workspace, files_in

SHOP = """
--- pyproject.toml
[project]
name = "shop"
--- .github/CODEOWNERS
/shop/domain/ @acme/core
/shop/web/ @acme/Front
/shop/web/forms.py @acme/front @acme/core
--- shop/__init__.py
--- shop/domain/__init__.py
--- shop/domain/cart.py
import sqlalchemy
from billing.internal import ledger
from shop.web.views import cached, render


@cached
def total():
    render()
    render()
    return ledger.post()
--- shop/domain/order.py
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shop.web.views import Page


def show(page: "Page"):
    page.draw()
--- shop/domain/rules.py
from shop.web import forms
--- shop/domain/test_cart.py
from shop.web.views import render


def test_total():
    render()
--- shop/web/__init__.py
--- shop/web/forms.py
--- shop/web/views.py
from shop.domain import cart
from shop.jobs import mail


class Page:
    def draw(self): ...


def render():
    return cart.total()


def cached(function):
    return function
--- shop/jobs/__init__.py
--- shop/jobs/mail.py
--- tests/test_all.py
import shop
--- go.mod
module example.test/shop
--- store/store.go
package store

import _ "example.test/shop/api"
--- api/api.go
package api
--- src/com/acme/core/Money.java
package com.acme.core;

import com.acme.ui.*;

class Money { Object show() { return new Label(); } }
--- src/com/acme/ui/Label.java
package com.acme.ui;

public class Label {}
--- Report.groovy
class Report
"""
BILLING = """
--- pyproject.toml
[project]
name = "billing"
--- billing/__init__.py
--- billing/internal/__init__.py
--- billing/internal/ledger.py
import shop.jobs.mail


def post(): ...
--- api/notes.py
"""


@pytest.fixture(scope="session")
def indexed(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("rules"))
    space.index(files_in(SHOP), "--skip-blame")
    space.index(files_in(BILLING), "--skip-blame", repo="billing")
    return space


@pytest.fixture
def check(indexed, tmp_path):
    """Checks the keys of one rule, named `r`, and leaves the lake as it is."""

    def run(keys, *flags):
        (tmp_path / "rules.toml").write_text(f"[rules.r]\n{keys}\n")
        return indexed.attempt("check", "--rules", tmp_path / "rules.toml", *flags)

    return run


@pytest.fixture
def found(check):
    """The site, source and target of a rule's violations."""

    def run(keys):
        outcome = check(keys, "--format", "json")
        rows = json.loads(outcome.out)
        assert outcome.code == bool(rows), outcome.err
        return [(f"{row['path']}:{row['line']}", row["source"], row["target"]) for row in rows]

    return run
