"""The string functions of each language. A comment after each `probe(...)` says what its argument folds to."""

import re

import pytest

from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import spell
from tests.dataflow.programs import dataflow_of

SOURCES = {
    "a.py": """
        import os
        from urllib.parse import quote, urljoin
        from pydantic import Field
        BASE = os.getenv("BASE", "/api")
        class Settings:
            prefix: str = Field(default="/v1")
        def f(id, settings: Settings):
            probe("%s/users/%d" % (BASE, id))  # /api/users/{id}
            probe("{}/a/{key}".format(BASE, key=quote(id)))  # /api/a/{id}
            probe("/".join([BASE, "b", str(id)]))  # /api/b/{id}
            probe(os.path.join(BASE, "c"))  # /api/c
            probe(urljoin("http://h/x/y", "/d"))  # http://h/d
            probe(settings.prefix + (os.environ.get("X") or "/e/").rstrip("/"))  # /v1/e
            probe(id.join(id))  # {id}
        """,
    "a.go": """
        package a
        import ("fmt"; "os"; "path"; "strings"; "net/url")
        const pattern = "%s/users/%d"
        func f(id string) {
            base := os.Getenv("BASE")
            if base == "" { base = "/api" }
            probe(fmt.Sprintf(pattern, base, id))  // /api/users/{id}
            probe(path.Join("/a/", "/b", url.PathEscape(id)))  // /a/b/{id}
            probe(strings.Join([]string{"a", "b"}, "."))  // a.b
        }
        """,
    "a.ts": """
        import path from "node:path";
        const BASE = process.env.BASE ?? "/api";
        function f(id: number) {
            probe(`${BASE}/a/${encodeURIComponent(id)}`);  // /api/a/{id}
            probe([BASE, "b", String(id)].join("/"));  // /api/b/{id}
            probe(path.join(BASE, "c", id.toString()));  // /api/c/{id}
            probe(new URL("/d", "http://h/x").toString());  // http://h/d
        }
        """,
    "A.java": """
        import org.springframework.beans.factory.annotation.Value;
        class A {
            static final String BASE = System.getenv().getOrDefault("BASE", "/api");
            @Value("${shop.prefix:/v1}") String prefix;
            void f(int id) {
                probe(String.format("%s/a/%d", BASE, id));  // /api/a/{id}
                probe(String.join("/", prefix, "b", String.valueOf(id)));  // /v1/b/{id}
                probe("%2$s%1$s".formatted("b", "a"));  // ab
            }
        }
        """,
    "A.cs": """
        using System;
        class A {
            static readonly string Base = Environment.GetEnvironmentVariable("BASE") ?? "/api";
            void F(int id) {
                probe(string.Format("{0}/a/{1:D}", Base, id));  // /api/a/{id}
                probe(string.Join("/", Base, "b", id.ToString()));  // /api/b/{id}
                probe(string.Empty + "c");  // c
            }
        }
        """,
    "src/main.rs": """
        use std::env;
        fn f(id: u32) {
            let base = env::var("BASE").unwrap_or_else(|_| "/api".to_string());
            probe(format!("{base}/a/{}", id.to_string()));  // /api/a/{id}
            probe(String::from("a") + &["b", "c"].join("."));  // ab.c
        }
        """,
    "a.rb": """
        BASE = ENV.fetch("BASE", "/api").freeze
        def f(id)
          probe(format("%s/a/%d", BASE, id))  # /api/a/{id}
          probe(File.join(BASE, "b", id.to_s))  # /api/b/{id}
          probe("%s.c" % [ENV["X"] || "x"])  # x.c
        end
        """,
}


@pytest.mark.parametrize("path", SOURCES)
def test_string_functions_fold(path):
    flow = dataflow_of({path: SOURCES[path]})
    probes = flow.code.named(["probe"])
    folded = {site.line: list(map(spell, flow.texts(Term.at(site).argument(0)))) for site in probes}
    notes = (re.search(r"  (?:#|//) (.*)", line) for line in SOURCES[path].split("\n"))
    assert folded == {line: [note[1]] for line, note in enumerate(notes, 1) if note}
