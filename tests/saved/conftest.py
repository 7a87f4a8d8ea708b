import pytest
from saved_support import opened


@pytest.fixture
def library():
    """On the demo, with a model that may only be asked for synonyms."""
    with opened() as library:
        yield library
