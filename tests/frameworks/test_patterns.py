"""Calls that only look like a library's get no edge, and no variable's value or command's argument is stored."""

SHARED = """
SELECT edge_type, symbol FROM edges JOIN nodes ON node_hash = target_hash
WHERE kind IN ('env_var', 'topic', 'process', 'feature_flag') ORDER BY ALL
"""


def test_lookalikes_and_writes_are_not_reads(space):
    files = {
        "a.py": """
            import kafka, os, socket
            def f(config, other):
                os.environ.get("REAL"), config["A"], {}.get("B"), "C" in config
                os.environ["WRITTEN"] = "1"
                socket.socket().send("d"), other.send("e")
            """,
        "a.ts": """
            import { exec } from "child_process";
            function f(own: { env: { A: string } }) {
                own.env.A; /a/.exec("b"); exec("real");
                process.env.WRITTEN = "1";
            }
            """,
        "A.java": """
            import io.getunleash.Unleash;
            import org.springframework.beans.factory.annotation.Value;
            class A {
                @Value("${shop.name}") String name;
                void f(java.util.Map<String, String> own, javax.swing.Action action) {
                    System.getenv(); own.get("A"); action.isEnabled("b");
                }
            }
            """,
        "A.cs": """
            using Microsoft.Extensions.Configuration;
            class A { string F(IConfiguration configuration) => configuration["Logging:Level"]; }
            """,
        "a.rb": 'def call(env) = env["PATH_INFO"]\nENV["WRITTEN"] = "1"\n',
    }
    space.index(files, "--skip-blame")
    assert space.sql(SHARED) == [*[("configures", "WRITTEN")] * 3, ("executes_process", "real"), ("reads_env", "REAL")]


def test_no_value_is_stored(space):
    source = """
        import os
        def f(tool):
            os.getenv("PASSWORD", "hunter2")
            os.environ["TOKEN"] = "hunter2"
            os.system("KEY='x hunter2' curl -u me:hunter2")
            os.system(f"KEY=hunter2 {tool} hunter2")
            os.system("KEY='x hunter2")
        """
    space.index({"a.py": source}, "--skip-blame")
    assert space.sql(SHARED) == [("configures", "TOKEN"), ("executes_process", "curl"), ("reads_env", "PASSWORD")]
    assert space.sql("SELECT line FROM unresolved WHERE name = 'process' ORDER BY line") == [(7,), (8,)]
    assert "hunter2" not in str([space.sql(f"FROM {view}") for view in ("nodes", "unresolved")])
