"""`bash tests/run.sh` is what runs this test. So here a copy of it runs, with tools that only note their calls."""

import shutil
import subprocess

import pytest

from support import KIT
from support.manual import claimed_by, filled

TOOLS = "python3 pytest ruff mypy shellcheck npm bats claude micromamba".split()
REAL = "bash cat cmp cp dirname env git ln mkdir mv rm sed sort uniq".split()
STAND_IN = """#!/bin/sh
call="${0##*/} $*"
echo "$call" >>"$HOME/calls"
case $call in
  "${FAILING-nothing}"*) exit 1 ;;
  "python3 -m venv "*) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" ;;
  "python3 -c "*) echo "8 $0" ;;
  "python -m pip download "*) mkdir "$9" ;;
  "npm install "*)
    for program in .bin/gemini .bin/copilot opencode-ai/bin/opencode.exe @opencode/cli/bin/opencode.exe; do
      mkdir -p "$3/node_modules/${program%/*}" && ln -s "$0" "$3/node_modules/$program"
    done ;;
  "micromamba create "*) mkdir "$5" ;;
esac
"""
QUICK, *PARTS = sorted({filled(command.text, {"NAME": "lint"}) for command in claimed_by(__file__)})
WHOLE, CLIENTS = f"{QUICK} all", f"{QUICK} clients"


@pytest.fixture
def run(tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in TOOLS:
        (programs / name).write_text(STAND_IN)
        (programs / name).chmod(0o755)
    for name in REAL:
        (programs / name).symlink_to(shutil.which(name))
    shutil.copytree(KIT / "tests/tools", tmp_path / "tests/tools")
    shutil.copy(KIT / "tests/run.sh", tmp_path / "tests")

    def run(line, failing="nothing"):
        (tmp_path / "calls").write_text("")
        env = {"HOME": str(tmp_path), "PATH": str(programs), "FAILING": failing}
        done = subprocess.run(line, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True)
        return done, (tmp_path / "calls").read_text().splitlines()

    return run


def test_it_fetches_its_tools_once_and_leaves_no_test_out(run):
    done, calls = run(WHOLE)
    assert done.returncode == 0, done.stderr
    assert {call.split()[0] for call in calls} >= set(TOOLS) - {"claude"}
    suite, *parts = (call.split() for call in calls if call.startswith("pytest"))
    left_out = [after for call in (suite, *parts) for word, after in zip(call, call[1:]) if word == "--ignore"]
    named = [word for part in parts for before, word in zip(part, part[1:]) if "/" in word and before != "--ignore"]
    assert sorted(left_out) == sorted(named) and all((KIT / path).exists() for path in named)
    whole_suite = "pytest -n auto --ignore tests/client --ignore tests/forge --ignore tests/package"
    assert f"python -m {whole_suite}" in calls  # under the other Pythons

    done, calls = run(WHOLE, failing="pytest -n auto tests/forge")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "tests/run.sh: failed: forge")
    assert "pytest -n auto tests/package" in calls
    assert [call for call in calls if call.startswith(("npm", "micromamba", "python -m pip"))] == []


def test_with_no_name_it_leaves_out_the_slow_parts(run):
    done, calls = run(QUICK)
    assert done.returncode == 0, done.stderr
    assert [line for line in done.stdout.splitlines() if line.startswith("==")] == [
        "== python",
        "== lint",
        "== scripts",
    ]
    assert len([call for call in calls if "pytest" in call.split()[:3]]) == 1


@pytest.mark.parametrize(("failing", "part"), [("ruff", "lint"), ("pytest", "python"), ("bats", "scripts")])
def test_a_quick_part_that_fails_is_named_and_stops_no_other(run, failing, part):
    done, calls = run(QUICK, failing=failing)
    assert (done.returncode, (done.stdout + done.stderr).splitlines()[-1]) == (1, f"tests/run.sh: failed: {part}")
    assert {call.split()[0] for call in calls} >= {"shellcheck", "pytest", "bats"}


def test_only_the_clients_part_fetches_the_large_clients(run, tmp_path):
    run(f"{QUICK} client")
    assert not (tmp_path / ".tools/clients").exists()
    done, calls = run(CLIENTS)
    assert done.returncode == 0, done.stderr
    assert [call.split()[3] for call in calls if call.startswith("npm")] == [f"{tmp_path}/.tools/clients"]
    assert calls[-1] == "pytest -n auto tests/client/test_every_client.py"


@pytest.mark.parametrize("line", [line for line in PARTS if line not in (WHOLE, CLIENTS)])
def test_one_part_runs_alone(run, line):
    done, calls = run(line, failing="ruff")
    assert done.returncode == 1
    assert {call.split()[0] for call in calls} == {"python3", "python", "ruff", "mypy", "shellcheck"}
