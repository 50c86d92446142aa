"""No text in any parameter of a web route or an MCP tool makes the server fail."""

import asyncio
import json
from urllib.parse import quote

import pytest
from fastapi.testclient import TestClient
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError

from pipeline.mcp.server import build_server
from pipeline.web.access import Access
from pipeline.web.app import build_app
from tests.query.test_questions import linked_shop

ODD = {"nul": "a\0b", "surrogate": "a\ud800b", "escaped byte": "a\udc80b", "long": "a" * 3_000, "longer": "9" * 60_000}
odd_values = pytest.mark.parametrize("odd", ODD.values(), ids=ODD)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return linked_shop(tmp_path_factory.mktemp("odd"))


@pytest.fixture(scope="module")
def usual(shop):
    """Values that get each request past its other parameters."""
    repo, node_hash, name = shop.sql("SELECT repo, node_hash, name FROM nodes WHERE kind = 'function' ORDER BY ALL")[0]
    texts = dict.fromkeys(("name", "q", "text", "task", "chunk_id"), name) | {"day": "2100-01-01", "series": repo}
    return texts | {"repo": repo, "node_hash": node_hash, "before": "current", "project": "shop", "query": "SELECT 1"}


@odd_values
def test_web_routes(shop, usual, odd):
    visitor = TestClient(build_app(shop.lake, Access()), base_url="http://localhost", raise_server_exceptions=False)
    encoded = quote(odd, errors="surrogatepass")
    urls = [f"/static/{encoded}", f"/?token={encoded}"]
    for path, operations in visitor.get("/openapi.json").json()["paths"].items():
        parameters = operations.get("get", {}).get("parameters", [])
        required = {one["name"]: usual.get(one["name"], "calls") for one in parameters if one["required"]}
        for parameter in parameters:
            values = required | {parameter["name"]: encoded}
            query = "&".join(f"{name}={value}" for name, value in values.items() if f"{{{name}}}" not in path)
            urls.append(f"{path.format_map(values)}?{query}")
    # Every route reads `at` through one dependency, before all else.
    urls = [url for url in urls if f"at={encoded}" not in url or url.startswith(("/api/lake", "/api/trend"))]
    assert any(url.startswith("/api/diff?") and f"before={encoded}" in url for url in urls)
    statuses = {url.replace(encoded, "ODD"): visitor.get(url).status_code for url in urls}
    for language, text in (("sql", "SELECT '{}'"), ("cypher", "RETURN '{}'"), ("cypher", "RETURN {}"), (odd, "{}")):
        body = json.dumps({"language": language, "text": text.format(odd)})
        answer = visitor.post("/api/query", content=body, headers={"Content-Type": "application/json"})
        statuses[text] = answer.status_code
    for route, field in (("query", "at"), ("query", "on"), ("download", "at"), ("download", "text")):
        body = json.dumps({"text": "SELECT 1", "format": "csv", field: odd})
        answer = visitor.post(f"/api/{route}", content=body, headers={"Content-Type": "application/json"})
        statuses[f"{route} {field}"] = answer.status_code
    assert [request for request, status in statuses.items() if status >= 500] == []


@odd_values
def test_mcp_tools(shop, usual, odd):
    server, failed = build_server(shop.lake), []
    for tool in asyncio.run(server.list_tools()):
        required = {name: usual[name] for name in tool.input_schema.get("required", ())}
        for name in tool.input_schema["properties"]:
            given = required | ({"revision": "HEAD"} if tool.name == "affected" else {})
            try:
                result = asyncio.run(server.call_tool(tool.name, given | {name: [odd] if name == "names" else odd}))
                result.model_dump_json()
            except UnexpectedToolError as error:
                failed.append((tool.name, name, repr(error.__cause__)[:100]))
            except ToolError as error:
                assert len(str(error).encode()) < 10_000
    assert failed == []
