import json

import pytest

from harness.hooks import dispatch

TOKEN = "ghp_" + "r8Kq2LmZ7vXw4TnB9cYd3HsF6jPa1UeG5oWi"


@pytest.mark.parametrize(
    ("path", "value", "warns"),
    [
        ("new.py", TOKEN, True),
        ("local.py", TOKEN, False),
        ("new.py", "ghp_" + "x" * 36, False),
        ("new.py", "AKIA" + "IOSFODNN7EXAMPLE", False),
        ("new.py", "your-api-key-here", False),
    ],
)
def test_new_file(fresh, path, value, warns):
    fresh.write("feature", {".gitignore": "local.py\n"})
    given = {"file_path": path, "content": f'API_KEY = "{value}"\n'}
    payload = {"cwd": str(fresh.path("feature")), "tool_name": "Write", "tool_input": given}
    out = dispatch.handle("post-tool", json.dumps(payload).encode(), fresh.env).out
    assert "[credential]" in out if warns else not out
    if warns:
        log = (fresh.home / ".harness/logs/stops.jsonl").read_text()
        assert json.loads(log)["verdict"] == "warn"
        assert value not in out + log
