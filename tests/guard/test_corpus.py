import pytest

from harness.setup.corpus.cases import load
from harness.setup.corpus.command import failure
from harness.setup.corpus.runner import run_case
from support import CASES


@pytest.mark.parametrize("case", load(CASES), ids=lambda case: case.id)
def test_case(worked_in, case):
    outcome = run_case(worked_in, case, worked_in.guard)
    assert outcome.meets(case.expect), failure(case, outcome)
