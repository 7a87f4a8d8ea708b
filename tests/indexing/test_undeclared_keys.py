import pytest


def table(name, column, values, key=""):
    rows = ", ".join(f"({value!r})" for value in values)
    return f"CREATE TABLE {name} ({column} {key}); INSERT INTO {name} VALUES {rows};"


def inferred(knowledge):
    return [
        f"{key.table}.{key.columns[0]} -> {key.target}.{key.target_columns[0]}"
        for key in knowledge.catalog.foreign_keys
        if not key.declared
    ]


@pytest.mark.parametrize(
    ("parent", "target", "column"),
    [
        ("customers", "id", "customer_id"),
        ("Customer", "CustomerID", "customer_id"),
        ("categories", "code", "CategoryCode"),
        ("warehouses", "id", "warehouse_id"),
        ("movies", "id", "movie_id"),
        ("people", "id", "person_id"),
    ],
)
def test_names_propose_a_key(parent, target, column, studied):
    knowledge = studied(table(parent, target, [1, 2, 3]) + table("sales", column, [1, 1, 3]))
    assert inferred(knowledge) == [f"sales.{column} -> {parent}.{target}"]
    assert knowledge.graph.distance("sales", parent) == 1


@pytest.mark.parametrize(
    ("parents", "children", "is_key"),
    [
        ([1, 2], ["1", "2", "2"], True),
        ([1, 2], [1.0, 2.0, 2.0], True),
        ([1, 2], [1, "", 2, 2], True),
        (range(20), [*range(20), 99], True),
        ([1, 2], [1, 7, 8], False),
        ([1, 2], [""], False),
        ([1, 1, 2], [1, 2], False),
    ],
)
def test_the_data_decides(parents, children, is_key, studied):
    knowledge = studied(table("shops", "id", parents) + table("sales", "shop_id", children))
    assert inferred(knowledge) == ["sales.shop_id -> shops.id"] * is_key


@pytest.mark.parametrize("column", ["id", "row_id", "uid"])
def test_tables_that_number_their_rows_alike_are_not_related(column, studied):
    script = "".join(table(name, column, [1, 2], "PRIMARY KEY") for name in ("cats", "ships"))
    assert inferred(studied(script)) == []


def test_a_shared_primary_key_points_at_the_table_that_it_names(studied):
    script = "".join(table(n, "user_id", [1, 2], "PRIMARY KEY") for n in ("users", "profiles"))
    assert inferred(studied(script)) == ["profiles.user_id -> users.user_id"]


def test_a_declared_key_is_not_doubled(studied):
    sales = table("sales", "shop_id", [1], "REFERENCES shops")
    knowledge = studied(table("shops", "id", [1, 2], "PRIMARY KEY") + sales)
    assert [key.declared for key in knowledge.catalog.foreign_keys] == [True]


@pytest.mark.parametrize(
    ("first", "used", "is_key"), [(701, 8, True), (1, 8, False), (701, 5, False)]
)
def test_ids_that_do_not_count_from_one_need_no_like_name(first, used, is_key, studied):
    staff = table("staff", "staff_no", range(first, first + 10), "INTEGER PRIMARY KEY")
    grants = table("grants", "lead_id", [*range(first, first + used)] * 2, "INTEGER")
    assert inferred(studied(staff + grants)) == ["grants.lead_id -> staff.staff_no"] * is_key
