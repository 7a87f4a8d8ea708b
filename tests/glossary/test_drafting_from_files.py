from pathlib import Path

import duckdb
import pytest
from scripted import ScriptedModel
from typer.testing import CliRunner

import rosesql
from rosesql.cli.app import app

FOLDER = Path(__file__).parent


def draft(database, file):
    return CliRunner().invoke(
        app, ["glossary", "draft", "--db", str(database), "--from", str(file)]
    )


def learnt(database, file):
    assert (run := draft(database, file)).exit_code == 0, run.output
    text = Path(f"{database}.glossary").read_text()
    return text.partition("are in use.\n")[2].partition("\n\n")[0].splitlines()


def test_a_manifest_that_dbt_wrote(tmp_path):
    with duckdb.connect(path := tmp_path / "billing.duckdb") as raw:
        for seed in (FOLDER / "dbt" / "seeds").iterdir():
            raw.execute(f"CREATE TABLE {seed.stem.removeprefix('raw_')} AS FROM '{seed}'")
    lines = learnt(path, FOLDER / "dbt" / "manifest.json")
    assert {
        "describe accounts.plan: What the account pays for",
        "describe invoices: One row for each bill",
        "join invoices.payer = accounts.id",
        "join balances.account_id = accounts.id",
        "values accounts.plan: 'free', 'pro', 'enterprise'",
    } <= set(lines)
    left_out = [line[2:].partition(" =")[0].partition(":")[0] for line in lines if line[0] == "#"]
    assert left_out == [
        "describe accounts.region",
        "metric revenue growth",
        "metric revenue to date",
    ]
    feb = "during(issued_on, '2025-02')"
    cases = {
        "What was the revenue in February 2025?": (f"revenue FROM invoices WHERE {feb}", [[120]]),
        "What were the pro billings in February 2025?": (
            f"pro_billings FROM invoices WHERE {feb}",
            [[151]],
        ),
        "What is the arpa?": ("arpa FROM invoices", [[135.5]]),
        "What is the revenue with tax?": (
            "revenue_with_tax FROM invoices",
            [[pytest.approx(325.2)]],
        ),
        "What is the credit?": ("credit FROM balances", [[35]]),
        "bills of large accounts": ("bills FROM invoices WHERE large_accounts", [[2]]),
    }
    model = ScriptedModel(table={question: f"SELECT {sql}" for question, (sql, _) in cases.items()})
    with rosesql.connect(path, model) as database:
        for question, (_, rows) in cases.items():
            reply = database.conversation().ask(question)
            assert [list(map(float, row)) for row in reply.rows] == rows, reply.message


def test_a_file_of_the_teams_sql(make_database):
    path = make_database((FOLDER / "team.sql").read_text().replace(" REFERENCES accounts", ""))
    lines = learnt(path, FOLDER / "queries.sql")
    assert [line for line in lines if line[0] != "#"] == [
        "join accounts.id = invoices.account_id",
        "filter paid invoices = invoices.status = 'paid'",
        "metric revenue = SUM(CASE WHEN accounts.is_test = 0 AND invoices.status = 'paid' "
        "THEN invoices.amount END); by invoices.paid_on",
    ]
    text = "\n".join(lines)
    for guess in ("# exclude PHRASE = NOT (accounts.is_test = 0)", "# metric total", "at line 19"):
        assert guess in text


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("manifest.json", "[1]", "no dbt manifest"),
        ("manifest.json", '{"nodes": {}}', "says nothing about these tables"),
        ("team.sql", "SELECT 'open", "Close every quote"),
        ("absent.sql", None, "Check the path"),
    ],
)
def test_a_bad_file_writes_nothing(make_database, tmp_path, name, content, says):
    if content:
        (tmp_path / name).write_text(content)
    run = draft(path := make_database("CREATE TABLE t (a INT)"), tmp_path / name)
    assert (run.exit_code, says in run.output) == (1, True), run.output
    assert not Path(f"{path}.glossary").exists()
