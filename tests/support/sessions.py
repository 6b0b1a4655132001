"""Transcripts to save, and the saves that come of them."""

import json
import time


def said(text):
    return [{"type": "user", "message": {"content": text}}]


def replied(content, tokens=10):
    return [{"type": "assistant", "message": {"id": "m", "content": content, "usage": {"input_tokens": tokens}}}]


def called(tool, given, result="ok", failed=False):
    answer = {"type": "tool_result", "tool_use_id": "t", "content": result, "is_error": failed}
    return [
        *replied([{"type": "tool_use", "id": "t", "name": tool, "input": given}]),
        {"type": "progress", "data": {"output": result}},
        {"type": "user", "message": {"content": [answer]}, "toolUseResult": {"stdout": result}},
    ]


def saves(box, at="feature", count=0):
    """Newest first, once there are `count` of them: most are made by a detached process."""
    for _ in range(300):
        found = json.loads(box.run("~/.claude/harness/bin/harness session list --all --json", at))
        if len(found) >= count:
            break
        time.sleep(0.05)
    return found
