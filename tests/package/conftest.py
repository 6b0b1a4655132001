import pytest
from package.user import WHEELS, User


@pytest.fixture(scope="session", autouse=True)
def _tools():
    if not WHEELS.is_dir():
        pytest.skip("run: bash tests/run.sh package")


@pytest.fixture
def user():
    with User() as sandbox:
        yield sandbox
