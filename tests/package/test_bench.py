"""The manual's command for the benchmarks. It is in this part so that it runs once, not under every Python."""

import os
import re
import subprocess
import sys

from support import KIT
from support.manual import claimed_by, filled, forms

QUICK_SUITE = "plans"


def test_a_suite_prints_its_table_and_leaves_nothing(tmp_path):
    env = {"HOME": str(tmp_path), "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])}
    for command in filter(lambda listed: listed.is_fenced, claimed_by(__file__)):
        line = filled(forms(command.text)[-1], {"SUITE": QUICK_SUITE})
        assert line.endswith(QUICK_SUITE), "a test has no time for more than that suite"
        table = subprocess.check_output(line, shell=True, cwd=KIT, env=env, text=True)
        assert re.search(r"(?m)^\| .+ \| [\d.]+ \| [\d.]+ / [\d.]+ \([\d.]+\) \|$", table), table
    assert list(tmp_path.iterdir()) == []
