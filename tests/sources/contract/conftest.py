from contextlib import ExitStack
from functools import cache

import pytest
from contract_cases import SHOP, for_engine
from scratch import ALL_ENGINES, scratch_database


@pytest.fixture(scope="session")
def shops():
    """Gives an engine's copy of the shop, which no test may change."""
    with ExitStack() as stack:

        @cache
        def shop_on(engine):
            database = stack.enter_context(scratch_database(engine))
            database.execute(*for_engine(SHOP, engine))
            return database

        yield shop_on


@pytest.fixture(params=ALL_ENGINES)
def engine(request):
    return request.param


@pytest.fixture
def shop(shops, engine):
    return shops(engine)


@pytest.fixture
def source(shop, opened):
    return opened(shop.url)


@pytest.fixture
def empty(engine):
    with scratch_database(engine) as database:
        yield database
