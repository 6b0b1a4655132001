"""What a project's CLAUDE.md and AGENTS.md already tell an agent."""

from __future__ import annotations

import re
from functools import cached_property

from harness.base import disk
from harness.text.own_sentences import sentences_of
from harness.text.words import runs_of

FOLDERS = (".", ".claude")
NAMES = ("claude.md", "claude.local.md", "agents.md")
COMMAND_END = r"(?:\.?$|[`,;)]| [#&|(]| - )"
IMPORT = re.compile(r"(?m)(?:^|\s)@([\w./-]+\.md)\b")


class Instructions:
    """The instruction files at the top of a work tree, and the files that they import with `@path`."""

    def __init__(self, root: str) -> None:
        self.root = root

    def says(self, sentence: str) -> bool:
        """Whether a line or a sentence there has these words. Part of one does not count: it may follow a "never"."""
        return _words(sentence) in self.sentences

    def names_command(self, command: str) -> bool:
        """Whether it has this command, and not only a longer one that starts alike."""
        return command in self._text and bool(
            re.search(rf"(?m)(?<![\w-]){re.escape(command)}{COMMAND_END}", self._text)
        )

    @cached_property
    def _text(self) -> str:
        folders = [f"{self.root}/{folder}" for folder in FOLDERS]
        paths = [f"{folder}/{name}" for folder in folders for name in disk.entries(folder) if name.lower() in NAMES]
        paths += [f"{disk.parent(path)}/{name}" for path in paths for name in IMPORT.findall(disk.read_text(path))]
        return "\n".join(" ".join(line.split()) for path in paths for line in disk.read_text(path).splitlines())

    @cached_property
    def sentences(self) -> set[str]:
        lines = [re.sub(r"^\d+[.)] ", "", line) for line in self._text.splitlines()]
        return {_words(part) for line in lines for part in (line, *sentences_of(line))} - {""}


def _words(text: str) -> str:
    return " ".join(runs_of(text.lower()))
