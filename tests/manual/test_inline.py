"""The commands in tables and running text: the real parser knows every word, and the complete ones run."""

import argparse
import contextlib
import itertools
import re
import shlex
import subprocess

import pytest

from harness.base import crashlog
from harness.cli.commands import COMMANDS, parser_for
from harness.setup.corpus.runner import payload
from support import KIT
from support.manual import PAGES, commands, filled, forms

# What agents read is parsed too.
PROMPTS = [
    path for part in "skills agents roles global project-template".split() for path in KIT.glob(f"{part}/**/*.md")
]
SCRIPTS = {"install.sh": "install", "adopt-project.sh": "adopt", "new-project.sh": "new", "link-roles.sh": "link-roles"}
PROGRAM = rf"(?:\S+/)?(harness(?= )|{'|'.join(SCRIPTS)})"
WORDS = r"""((?: (?:'[^']*'|"[^"]*"|[^|)'"])*)?)"""
CALL = re.compile(rf'(?:eval "\$\(|bash )?{PROGRAM}{WORDS}(?:\)"|\|.*)?')
HELPERS = re.compile(r"(bash|python3) ~/\.claude/")  # the installed scripts that have no subcommand
EXAMPLES = {
    **dict.fromkeys(["task", "TASK"], "2.1"),
    **dict.fromkeys(["dir", "root", "cwd", "project"], "."),
    "file": "Plans.md",
    "hook": "pre-tool",
    "COMMAND": "goal",
    "MODE": "rules",
    "REF": "main",
    "STATE": "wip",
    "TOPIC": "facts",
    "WHEN": "7d",
    "YYYY-MM-DD": "2027-01-02",
}


def typed(pages, fenced):
    found = (command for page in pages for command in commands(page) if command.is_fenced == fenced)
    return {filled(form, EXAMPLES): command.page for command in found for form in forms(command.text)}


def arguments(line):
    """What reaches our parser, or None for any other line."""
    call = CALL.fullmatch(line)
    return call and shlex.split(SCRIPTS.get(call[1], "") + call[2])


def parses(words, as_mention=False):
    if words[:1] == ["help"]:  # it is read before the parser, as `--help`
        return True
    parser = parser_for([name for name in words[:1] if name in COMMANDS])
    if as_mention:
        require_nothing(parser)
    with contextlib.suppress(SystemExit):
        parser.parse_args(words)
        return True
    return False


def require_nothing(parser):
    """Text may name a command or an option without its arguments. What it does name must be right, and in full."""
    parser.allow_abbrev = False
    for argument in (*parser._actions, *parser._mutually_exclusive_groups):
        argument.required = False
    for action in parser._actions:
        if action.option_strings and action.nargs is None:
            action.nargs = "?"
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                require_nothing(child)


def is_complete(line):
    words = arguments(line)
    return line not in SCRIPTS and parses(words) if words else bool(HELPERS.match(line))


def for_bash(line):
    if re.search(r"completion (zsh|fish)", line):  # our half of another shell's line
        return shlex.join(["harness", *arguments(line)])
    return re.sub(r"^(bash )?(?=bin/|[\w-]+\.sh)", f"bash {shlex.quote(str(KIT))}/", line)  # those of a checkout


INLINE, FENCED = typed(PAGES, fenced=False), typed(PAGES, fenced=True)


def test_the_parser_knows_every_word():
    lines = {**typed(PROMPTS, fenced=False), **INLINE}
    ours = {line: page for line, page in lines.items() if arguments(line)}
    assert {line: page for line, page in ours.items() if not parses(arguments(line), as_mention=True)} == {}
    assert [line for line in lines if line.startswith("harness ") and line not in ours] == []


def test_the_parser_knows_the_options_that_a_comment_offers():
    offers = [
        [*itertools.takewhile(lambda word: word[0] != "-", arguments(command.text)), option]
        for page in PAGES
        for command in commands(page)
        for option in re.findall(r"--[\w-]+", command.comment)
        if arguments(command.text)
    ]
    assert offers and [words for words in offers if not parses(words, as_mention=True)] == []


@pytest.mark.parametrize(
    "line",
    ["review --bas", "review --bogus", "evidence gather", "daemon start", "plns", "retro start --bogus", "rules x y"],
)
def test_a_wrong_mention_is_caught(line):
    assert not parses(line.split(), as_mention=True)


@pytest.mark.parametrize(
    "page", sorted({page for line, page in INLINE.items() if arguments(line) or HELPERS.match(line)})
)
def test_the_complete_commands_of_a_page_run(reader, page):
    """Each once in the whole manual."""
    for line in [line for line in INLINE if INLINE[line] == page and line not in FENCED and is_complete(line)]:
        done = subprocess.run(
            ["bash", "-c", for_bash(line)],
            cwd=reader.path("feature"),
            env=reader.env,
            input=payload(reader, "Bash", {"command": "ls"}, "feature").decode(),  # for `harness hook`
            capture_output=True,
            text=True,
        )
        said = f"{line}: {done.stderr}{done.stdout}"
        gives_reason = done.stderr.startswith("harness: ") if done.stderr else done.stdout
        assert done.returncode == 0 or (done.returncode == 1 and gives_reason), said
        assert "Traceback" not in said and "usage:" not in done.stderr, said  # help's own goes to stdout
        assert not (reader.home / ".harness" / crashlog.FILE).exists(), said
        if "--uninstall" in line:
            reader.reset()
