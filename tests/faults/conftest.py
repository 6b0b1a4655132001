import pytest

from support.box import Box
from support.lived import live_in


@pytest.fixture
def lived(_lived):
    yield _lived
    _lived.reset()


@pytest.fixture(scope="session")
def _lived():
    with Box() as sandbox:
        sandbox.install()
        live_in(sandbox)
        sandbox.save()
        yield sandbox
