"""The guard reads a git setting as git does. Git itself says which value holds."""

import subprocess

import pytest

from harness.guard.effects.programs.git_settings import boolean

KEY = "clean.requireForce"


def variables(*values, count=None):
    pairs = [f"GIT_CONFIG_KEY_{at}={KEY} GIT_CONFIG_VALUE_{at}={value}" for at, value in enumerate(values)]
    return " ".join([f"GIT_CONFIG_COUNT={len(values) if count is None else count}", *pairs])


@pytest.mark.parametrize("value", ["", *"true Yes ON 1 2 -1 1k 0x1 false NO oFf 0 00 0k 0x0 y n none".split()])
def test_true_and_false(fresh, value):
    ask = ["git", "-c", f"a.b={value}", "config", "--type=bool", "a.b"]
    said = subprocess.run(ask, env=fresh.env, capture_output=True, text=True).stdout.strip()
    assert boolean(value) is {"true": True, "false": False, "": None}[said]


@pytest.mark.parametrize(
    ("stored", "command"),
    [
        ("''", "git clean"),
        ("no", "git -c clean.requireforce clean"),
        ("no", f"git -c {KEY}=2 clean"),
        ("no", f"git config --unset {KEY}; git clean"),
        ("no", f"git config --unset {KEY} no; git clean"),
        ("yes", f"git config {KEY} ''; git clean"),
        ("yes", f"git config --add {KEY} no; git clean"),
        ("yes", "git -c CLEAN.RequireForce= clean"),
        ("yes", f"git -c {KEY}=no -c {KEY}=yes clean"),
        ("yes", f"OFF=no git --config-env={KEY}=OFF clean"),
        ("yes", f"{variables('yes', 'no')} git clean"),
        ("yes", f"{variables('yes', 'no', count=1)} git clean"),
        ("yes", f"export {variables('no')}; git clean"),
        ("yes", f"{variables('no')} git -c {KEY}=yes clean"),
        ("yes", f"{variables('no')} git -c color.ui=never clean"),
        ("yes", f"GIT_CONFIG_PARAMETERS=\"'a.b=c' '{KEY}'='no'\" git clean"),
        ("yes", f"git -c {KEY}=no -c alias.tidy=clean tidy"),
        ("yes", "git config alias.tidy 'clean -f'; git tidy"),
        ("yes", f"git -c {KEY}=no status; git clean"),
    ],
)
def test_the_strongest_value_holds(fresh, stored, command):
    folder = fresh.path("feature")
    fresh.run(f"git config {KEY} {stored}; echo mine > a.csv", "feature")
    verdict = fresh.verdict(command)
    subprocess.run(["bash", "-c", command], cwd=folder, env=fresh.env, capture_output=True)
    assert verdict == ("pass" if (folder / "a.csv").exists() else "ask")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("git -c remote.origin.mirror push", "deny"),
        ("git -c remote.origin.mirror=TRUE push", "deny"),
        ("git -c remote.origin.mirror=off push", "pass"),
        ("git -c remote.Origin.mirror=true push", "pass"),
        ("git -c remote.origin.push=HEAD:main -c remote.origin.push=HEAD:topic push", "deny"),
        ("git config git-town.ship-strategy squash-merge; git town ship", "deny"),
        ("git -c git-town.ship-strategy=api town ship", "pass"),
        (f"{variables('no', count=2)} GIT_CONFIG_KEY_1=core.hooksPath GIT_CONFIG_VALUE_1=x git commit -m x", "deny"),
        (f"{variables('no')} git commit -m x", "pass"),
        ("git config --unset http.sslVerify false", "pass"),
        ("git config http.sslVerify ''", "ask"),
    ],
)
def test_each_reader_of_a_setting(fresh, command, verdict):
    assert fresh.verdict(command) == verdict
