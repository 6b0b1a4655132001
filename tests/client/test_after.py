"""Checks after the call, in the real client."""

import pytest

from client.driver import drive


@pytest.mark.parametrize("code", [0, 1])
def test_a_scripts_write_on_main_reaches_the_model(installed, code):
    script = f"import os, pathlib\ngetattr(pathlib.Path(os.listdir('docs')[0]), 'to' + 'uch')()\nexit({code})\n"
    installed.write("tmp", {"tool/__main__.py": script})
    call = {"name": "Bash", "input": {"command": "python3 {tmp}/tool"}}
    (result,) = drive(installed, "main", call)
    assert result.is_error == bool(code)
    assert (installed.path("main") / "guide.md").exists()
    (transcript,) = installed.home.glob(".claude/projects/*/*.jsonl")
    contexts = [line for line in transcript.read_text().splitlines() if '"hook_additional_context"' in line]
    (context,) = (line for line in contexts if '"PostToolUse' in line)
    assert "created: guide.md" in context and "switch -c fix/guide" in context
