"""The commits that a shell call made."""

from __future__ import annotations

import re
from collections.abc import Iterator

from harness import LimitError
from harness.base import disk
from harness.clients.transcript import Call
from harness.guard.shell import nodes
from harness.guard.shell.parser import parse
from harness.workspace.commit_reports import reported_commits

MESSAGE_OPTION = re.compile(r"-[a-zA-Z]*m|--message")


def reported(call: Call) -> list[tuple[str, str]]:
    """The id and subject of each commit that the call's output reports."""
    return reported_commits(call.command, call.result) if call.has_run else []


def describe(call: Call) -> str:
    """The ids and messages; empty if the call made no commit. A quiet commit has no id."""
    reports = reported(call)
    if not reports and not (call.outcome == "ok" and "commit" in call.command and "git" in call.command):
        return ""
    subjects = {subject.strip() for _, subject in reports}
    lines = [line for message in _messages(call.command) for line in message.strip().split("\n")]
    rest = [line for line in lines if line.strip() not in subjects]
    return "\n".join([*map(" ".join, reports), *rest]).strip()


def _messages(command: str) -> Iterator[str]:
    try:
        body = parse(command)
    except LimitError:
        return
    for simple in _simple_commands(body):
        words = [_text(word) for word in simple.words]
        if "commit" in words and any(disk.name(word) == "git" for word in words[: words.index("commit")]):
            yield from (word for option, word in zip(words, words[1:]) if MESSAGE_OPTION.fullmatch(option))
            yield from (word.partition("=")[2] for word in words if word.startswith("--message="))
            yield from _fed(simple)


def _simple_commands(body: nodes.Body) -> Iterator[nodes.Simple]:
    for command in (command for statement in body for pipeline in statement.pipelines for command in pipeline.commands):
        if isinstance(command, nodes.Simple):
            yield command
        elif isinstance(command, nodes.Group):
            yield from _simple_commands(command.body)


def _fed(simple: nodes.Simple) -> list[str]:
    """The command's heredocs."""
    return [_text(redirect.target) for redirect in simple.redirects if redirect.operator.startswith("<<")]


def _text(word: nodes.Word) -> str:
    """What is written out in the word, which includes the heredoc of `$(cat <<EOF …)`."""
    texts = []
    for part in word.parts:
        if isinstance(part, nodes.Text):
            texts.append(part.value)
        elif isinstance(part, nodes.Substitution):
            texts += [text for simple in _simple_commands(part.body) for text in _fed(simple)]
    return "".join(texts)
