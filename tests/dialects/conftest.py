import pytest
from five_engines import loaded_shop
from scratch import ALL_ENGINES


@pytest.fixture(scope="session")
def reference():
    with loaded_shop("sqlite") as loaded:
        yield loaded


@pytest.fixture(scope="session", params=[engine for engine in ALL_ENGINES if engine != "sqlite"])
def shop(request):
    with loaded_shop(request.param) as loaded:
        yield loaded
