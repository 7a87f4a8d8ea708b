"""The SDK's own client, talking to the real `rosesql mcp` in another process."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager, closing
from subprocess import PIPE

import anyio
import pytest
from mcp import Client, StdioServerParameters
from model_server import HELD, model_server

import rosesql
from rosesql.saved import Library

pytestmark = pytest.mark.anyio

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) "


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def model(embedder):
    with model_server() as server:
        yield server


@asynccontextmanager
async def connected(model, *options):
    arguments = ["-m", "rosesql", "mcp", "--model", model.url, *options]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(command, read_timeout_seconds=60) as client:
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def failure(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def test_a_conversation_is_held_and_goes_on_in_another_process(model):
    model.free.set()
    async with connected(model) as client:
        first = await call(client, "ask", question="How many customers are in Germany?")
        here = {"conversation": first["conversation"]}
        doubt = await call(client, "ask", question="Who is the best employee?")
        assert (doubt["kind"], doubt["conversation"] in here.values()) == ("clarify", False)
        number = next(n for n, each in enumerate(doubt["options"], 1) if "salary" in each["label"])
        chosen = await call(client, "ask", question=str(number), conversation=doubt["conversation"])
        assert chosen["rows"] == [["Ingrid Halloway"]]
        second = await call(client, "ask", question="And in France?", **here)
        assert (first["rows"], second["rows"]) == ([[2]], [[1]])
        assert (await call(client, "ask", question=HELD))["rows"] == [[168000]]
        assert "conversation" in await failure(client, "ask", question="Why?", conversation="x")
        assert "empty" in await failure(client, "ask", question=" ")
    async with connected(model) as client:
        third = await call(client, "ask", question="What are their names?", **here)
        assert third["rows"] == [["Dunmarrow Books"]]
    with rosesql.connect() as database, closing(Library(database)) as library:
        assert sorted(summary.turns for summary in library.list()) == [1, 2, 3]


async def test_the_schema_and_guarded_queries_with_bounded_rows(model):
    async with connected(model) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["ask", "schema", "query"]
        assert all(tool.annotations.read_only_hint and tool.output_schema for tool in tools)
        assert len((await call(client, "schema"))["tables"]) == 6
        part = await call(client, "schema", table="Products")
        assert (len(part["tables"]), len(part["foreign_keys"])) == (1, 1)
        assert "no table" in await failure(client, "schema", table="planets")
        assert (await call(client, "query", sql="DELETE FROM orders"))["kind"] == "refused"
        metric = await call(client, "ask", question="headroom is price minus cost")
        saving = {"question": "save it to the glossary", "conversation": metric["conversation"]}
        assert (await call(client, "ask", **saving))["kind"] == "refused"
        assert (await call(client, "query", sql="SELECT COUNT(*) FROM orders"))["rows"] == [[12]]
        assert "planets" in await failure(client, "query", sql="SELECT * FROM planets")
        assert "max_rows" in await failure(client, "query", sql="SELECT 1", max_rows=1001)
        for shown, arguments, expected in (
            ("i", {}, (100, True)),
            ("i", {"max_rows": 500}, (500, False)),
            ("hex(zeroblob(15000))", {}, (3, True)),
        ):
            result = await call(client, "query", sql=f"{NUMBERS}SELECT {shown} FROM n", **arguments)
            assert (len(result["rows"]), result["truncated"]) == expected


async def test_a_wide_schema_is_given_as_names(model, make_database):
    columns = ", ".join(f"c{number} TEXT" for number in range(40))
    path = make_database("".join(f"CREATE TABLE t{n} ({columns});" for n in range(20)))
    async with connected(model, "--db", str(path)) as client:
        assert {"name": "t7"} in (await call(client, "schema"))["tables"]
        assert len((await call(client, "schema", table="t7"))["tables"][0]["columns"]) == 40


async def test_a_cancelled_call_frees_its_conversation(model):
    async with connected(model) as client:
        first = await call(client, "ask", question="How many customers are in Germany?")
        here = {"conversation": first["conversation"]}
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "ask", {"question": HELD, **here})
            await anyio.to_thread.run_sync(model.wait_until_asked)
            calls.cancel_scope.cancel()
        assert (await call(client, "ask", question="And in France?", **here))["rows"] == [[1]]


def test_standard_output_holds_only_the_protocol(model):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "schema", "arguments": {}}},
    ]
    command = [sys.executable, "-m", "rosesql", "mcp", "--model", model.url]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as process:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            if "id" in message:
                assert json.loads(process.stdout.readline()).keys() == {"jsonrpc", "id", "result"}
        assert (process.communicate(timeout=60)[0], process.returncode) == ("", 0)
