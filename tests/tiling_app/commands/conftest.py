import pytest


@pytest.fixture(autouse=True)
def _database(db):
    """With DATABASE_URL set, a command looks there for imported chips."""
