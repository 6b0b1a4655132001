"""Four sandboxes, each built once per worker. harness/setup/corpus/sandbox.py lists their places and files."""

import gc
import os
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support import KIT  # noqa: E402
from support.box import Box  # noqa: E402

EARLIER_RELEASE = "235151c"

# The same examples on every run. HYPOTHESIS_PROFILE=deep looks for new ones.
settings.register_profile("deep", max_examples=5000, deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("quick", settings.get_profile("deep"), max_examples=100, derandomize=True, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test often waits: for a timeout, a lock or the disk."""
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) + 1


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks through thousands of tests


@pytest.fixture(scope="session")
def box():
    """For tests that only judge."""
    with Box() as sandbox:
        yield sandbox
        assert not sandbox.changes("home/code"), "a test changed `box`: use `fresh`"


@pytest.fixture
def fresh(_changeable):
    """For a test that changes something. It is put back afterwards."""
    yield _changeable
    _changeable.reset()


@pytest.fixture
def worked_in(_worked_in):
    """Like `fresh`, after an earlier session. For long tables: a repository's first checkpoint costs two verdicts."""
    yield _worked_in
    _worked_in.reset()


@pytest.fixture
def installed(_installed):
    """Like `fresh`, after install.sh. Its verdicts come from the registered hook, in a process of its own."""
    yield _installed
    _installed.reset()


@pytest.fixture(scope="session")
def _changeable():
    with Box() as sandbox:
        yield sandbox


@pytest.fixture(scope="session")
def _worked_in():
    with Box() as sandbox:
        for place in ("main", "feature", "dirty", "unplanned", "detached", "worktree"):
            sandbox.bash("make", place, session_id="earlier")
        shutil.rmtree(sandbox.home / ".harness/cache/calls")  # or they would count as still running
        sandbox.save()
        yield sandbox


@pytest.fixture(scope="session")
def _installed():
    with Box() as sandbox:
        sandbox.install()
        yield sandbox


@pytest.fixture(scope="session")
def earlier_kit(request, tmp_path_factory):
    """A checkout of the release that upgrades are tested from, or of the one that an indirect parameter names."""
    release = getattr(request, "param", EARLIER_RELEASE)
    archive = subprocess.run(["git", "archive", release], cwd=KIT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks {release}")
    folder = tmp_path_factory.mktemp("earlier")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder
