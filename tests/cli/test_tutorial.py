"""Does what the tutorial says, and finds each line of output that it shows."""

import re
import shlex
import shutil
from pathlib import Path

from typer.testing import CliRunner

from rosesql.cli.app import app
from rosesql.demo import demo_path

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
FILES = {"text": "shop.sqlite.glossary", "toml": "shop.sqlite.answers.toml"}
REPLIES = {
    "How many open orders are there?": "SELECT count(*) FROM orders WHERE status = 'pending'",
    "No, the pending and shipped ones": (
        "SELECT count(*) FROM orders WHERE status IN ('pending', 'shipped')"
    ),
    "Revenue by country last week": (
        "SELECT customers.country, revenue FROM order_items "
        "WHERE during(orders.order_date, 'last week') GROUP BY customers.country"
    ),
    "What was the revenue in 2024?": (
        "SELECT revenue FROM order_items WHERE during(orders.order_date, '2024')"
    ),
}


def run(command):
    return CliRunner().invoke(app, shlex.split(command)[1:])


def test_the_tutorial(model, tmp_path, monkeypatch):
    model.table |= REPLIES
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo_path(), "shop.sqlite")
    for kind, body in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if kind in FILES:
            with Path(FILES[kind]).open("a") as file:
                file.write(f"\n{body}")
        for command, *shown in map(str.splitlines, body.split("$ ")[1:]):
            done = run(command)
            output = " ".join(done.output.split())
            assert done.exit_code == 0, output
            assert [line for line in shown if line not in output] == [], output
    assert Path("review.xlsx").exists()

    Path(FILES["text"]).write_text(Path(FILES["text"]).read_text().replace("(1 - ", "(2 - "))
    failed = run("rosesql check --db shop.sqlite")
    assert (failed.exit_code, "1 of 2 answers hold" in failed.output) == (1, True)
    run("rosesql confirmed add --db shop.sqlite Staff? 'SELECT count(*) FROM employees'")
    [id] = re.findall(r"(\w{8}) +own +Staff", run("rosesql confirmed list --db shop.sqlite").output)
    assert "Staff?" in run(f"rosesql confirmed withdraw {id} --db shop.sqlite").output
