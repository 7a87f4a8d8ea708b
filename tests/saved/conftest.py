import pytest
from saved_support import opened


@pytest.fixture
def library():
    """On the demo, with the scripted model."""
    with opened() as library:
        yield library
