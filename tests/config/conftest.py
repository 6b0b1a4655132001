import json
import subprocess

import pytest

from support import KIT


@pytest.fixture
def cli(fresh):
    """Runs `harness` in the sandbox, with no terminal. With --json, the result also has `data`."""

    def run(*args, at="feature", code=0):
        argv = [KIT / "bin/harness", *args]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(argv, cwd=fresh.path(at), env=fresh.env, **options)
        assert done.returncode == code and "Traceback" not in done.stderr, done.stdout + done.stderr
        done.data = json.loads(done.stdout) if "--json" in args else None
        return done

    return run


@pytest.fixture
def mine(fresh):
    """Writes the user's own config."""
    return lambda text: fresh.write("home", {".harness/config.toml": text})


@pytest.fixture
def theirs(fresh):
    """Writes a repository's harness.toml."""
    return lambda text, at="feature": fresh.write(at, {"harness.toml": text})
