"""What we say a command will write, against what real bash then writes."""

import pytest

from support.scenes import disagreement


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_generated_commands(tmp_path, first):
    for seed in range(first, first + 100):
        command, missed, spurious = disagreement(seed, tmp_path.resolve() / str(seed))
        assert (missed, spurious) == ([], []), f"seed {seed}:\n{command}"
