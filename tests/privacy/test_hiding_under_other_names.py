"""A `hide` line holds however the same data is named."""

from contextlib import closing
from hashlib import sha256
from urllib.parse import urlsplit

import openpyxl
import pytest
from scratch import scratch_database

import rosesql
from rosesql.database import outline
from rosesql.home import home
from rosesql.indexing.glossary_file import glossary_path, hidden_elsewhere
from rosesql.indexing.glossary_places import own_glossary
from rosesql.sources import open_source

FIRST = "postgresql://ann@localhost/shop"
STAFF = {"staff": ["name", "salary"]}


def write(path, text="hide staff.salary\n"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def is_hidden_at(location):
    """No address here is connected to."""
    return own_glossary(location, None).exists() or bool(hidden_elsewhere(location, None, STAFF))


def as_released(location):
    return home() / "glossaries" / f"{sha256(location.encode()).hexdigest()[:24]}.glossary"


def columns_of(target, **options):
    with rosesql.connect(target, **options) as database:
        catalog = outline(database)[1]
    return {table.name: [column.name for column in table.columns] for table in catalog.tables}


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (FIRST, "postgres://ann@localhost/shop", True),
        (FIRST, "postgresql://ann@127.0.0.1:5432/shop", True),
        (FIRST, "postgresql://ann@[::1]/shop", True),
        (FIRST, "postgresql://bo@db.example:6432/shop", True),
        (FIRST, "postgresql://?dbname=shop&host=/run/postgresql", True),
        (FIRST, "postgresql://shop@localhost", True),
        ("mysql://ann@db.example/shop", "mariadb://ann@DB.example:3306/shop", True),
        ("mongodb://a.example:1,b.example:2/shop", "mongodb+srv://ann@db.example/shop", True),
        ("trino://ann@db.example/lake/shop", "trino://bo@db.example:443/lake", True),
        (FIRST, "postgresql://ann@localhost/school", False),
        (FIRST, "mysql://ann@localhost/shop", False),
    ],
)
def test_addresses_of_one_database(one, other, is_same):
    write(own_glossary(one, None))
    assert is_hidden_at(other) == is_same


def test_a_glossary_filed_by_the_last_release_is_found_under_any_address():
    write(old := as_released(FIRST))
    assert own_glossary("postgres://ann@127.0.0.1:5432/shop", None) == old
    assert is_hidden_at("postgresql://bo@db.example/shop")
    old.unlink()
    assert not own_glossary(FIRST, None).is_symlink()


def test_a_real_server_under_another_address():
    with scratch_database("postgres") as scratch:
        scratch.execute("CREATE TABLE staff (name text, salary int)")
        with closing(open_source(scratch.url, 30)) as source:
            write(glossary_path(source))
        url = urlsplit(scratch.url)
        other = url._replace(scheme="postgres", netloc=url.netloc.replace("127.0.0.1", "localhost"))
        assert other.netloc != url.netloc
        assert columns_of(other.geturl()) == {"staff": ["name"]}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "staff.csv").write_text("name,salary\na,10\nb,20\n")
    (folder / "old_staff.csv").write_text("name,salary,pin\nc,30,1\nd,40,2\n")
    return folder


def test_a_files_glossary_holds_in_its_folder(folder):
    write(folder / "staff.csv.glossary")
    assert columns_of(folder) == {"old_staff": ["name", "salary", "pin"], "staff": ["name"]}


def test_a_folders_glossary_holds_in_its_files(folder):
    write(folder.with_suffix(".glossary"), "hide old_staff.pin\nhide old_staff.salary")
    assert columns_of(folder / "old_staff.csv") == {"old_staff": ["name"]}
    assert columns_of(folder / "staff.csv") == STAFF


@pytest.mark.parametrize("beside", ["file", "folder"])
def test_a_sheet_has_another_name_in_a_folder(folder, beside):
    book = openpyxl.Workbook()
    book.active.title = "Sheet1"
    for row in (["name", "bonus"], ["a", 1], ["b", 2]):
        book.active.append(row)
    book.save(file := folder / "pay.xlsx")
    named, other = (file, folder) if beside == "file" else (folder, file)
    [table] = [name for name, columns in columns_of(named).items() if "bonus" in columns]
    write(named.with_name(f"{named.name}.glossary"), f"hide {table}.bonus")
    assert ["name"] in columns_of(other).values()


def test_both_a_link_and_its_target_may_hide(make_database, tmp_path):
    path = make_database("CREATE TABLE staff (name, salary, pin)")
    (link := tmp_path / "link.sqlite").symlink_to(path)
    write(path.with_suffix(".sqlite.glossary"))
    write(link.with_suffix(".sqlite.glossary"), "hide staff.pin")
    assert columns_of(link) == {"staff": ["name"]}


@pytest.mark.parametrize("text", ["hide staff.salery", "hid staff.salary"])
def test_a_line_that_cannot_be_carried_over_stops_the_opening(folder, text):
    write(folder / "staff.csv.glossary", text)
    with pytest.raises(rosesql.RoseSQLError, match=r"staff\.csv\.glossary:1"):
        rosesql.connect(folder)
