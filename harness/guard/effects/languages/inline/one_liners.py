"""The steps of a Perl or Ruby one-liner: only calls whose first argument is a literal string."""

from __future__ import annotations

import re

from harness.guard.effects.model import UNKNOWN

from . import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import Environment

CALLS = {
    "shell": "system exec",
    "delete": "unlink File.delete File.unlink FileUtils.rm FileUtils.rm_f",
    "delete-tree": "rmtree remove_tree FileUtils.rm_rf FileUtils.rm_r FileUtils.remove_dir FileUtils.remove_entry",
    "replace": "File.write IO.write",
}
KINDS = {name: kind for kind, names in CALLS.items() for name in names.split()}
STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
# Strings that no call takes are matched too, so that nothing inside them is taken for a call.
# So are escapes, or each `\"` of an unclosed string would start another search for its end.
TOKEN = re.compile(
    rf"`([^`]*)`|([\w.]+)(?:\s*(?:\(\s*)?({STRING}(?:\s*,\s*{STRING})*)(\s*[.+])?)?|{STRING}|\\['\"\\]", re.S
)
INTERPOLATION = re.compile(r"#\{[^}]*\}|\$\w+(?:\{\w+\})?")


def scan(source: str, argv: list[str], env: Environment) -> list[Step]:
    steps = []
    for backticks, name, strings, more in TOKEN.findall(source):
        args = [
            INTERPOLATION.sub(UNKNOWN, text[1:-1]) if text[0] == '"' else text[1:-1]
            for text in re.findall(STRING, strings, re.S)
        ]
        if backticks:
            steps.append(Step("shell", (INTERPOLATION.sub(UNKNOWN, backticks),)))
        elif name in KINDS and args:
            if more:  # something is appended to the last string
                args[-1] += UNKNOWN
            steps.append(
                Step("run", tuple(args)) if KINDS[name] == "shell" and args[1:] else Step(KINDS[name], (args[0],))
            )
    return steps
