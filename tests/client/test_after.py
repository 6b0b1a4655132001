"""Checks after the call, in the real client."""

import pytest

from client.driver import drive


@pytest.mark.parametrize("code", [0, 1])
def test_a_scripts_write_on_main_reaches_the_model(installed, code):
    script = f"import os, pathlib\ngetattr(pathlib.Path(os.listdir('docs')[0]), 'to' + 'uch')()\nexit({code})\n"
    installed.write("tmp", {"tool/__main__.py": script})
    call = {"name": "Bash", "input": {"command": "python3 {tmp}/tool"}}
    run = drive(installed, "main", call)
    assert (installed.path("main") / "guide.md").exists()
    assert "created: guide.md" in str(run.last_request) and "switch -c fix/guide" in str(run.last_request)
