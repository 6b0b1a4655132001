"""The commands of the manual, read from its pages, and the test that runs each."""

import itertools
import re
from typing import NamedTuple

from support import KIT

PAGES = [KIT / "README.md", KIT / "CLAUDE.md", *sorted((KIT / "docs").rglob("*.md"))]
FENCE = re.compile(r"(?ms)^ *(`{3,})(\w*)\n(.*?)^ *\1$")
SHELLS = ("sh", "bash", "shell", "zsh", "console", "")
OPTIONAL = re.compile(r" \[(\S[^]]*)\]")
CHOICE = re.compile(r"<([^<>|]+(?:\|[^<>|]+)+)>|(?<= )([\w-]+(?:\|[\w-]+)+)")

# The test file that runs a command, by a pattern of "<page>: <command>". No pattern takes all that is left.
RUNNERS = {
    "manual/test_fenced.py": r"(?!HARNESS)\S+: (harness |bin/harness |bash install\.sh|bash ~/\.claude/|\$EDITOR )",
    "manual/test_runner.py": r"\S+: bash tests/run\.sh",
    "client/test_manual.py": r"(README|reference/install)\.md: (claude (plugin|--plugin-dir) |rm -rf ~/\.harness/)",
    "forge/test_manual.py": r"HARNESS\.md: (git|gh|tea|openspec|harness goal) ",
    "package/test_manual.py": r"(README|reference/install)\.md: (pipx|uv) ",
    "package/test_bench.py": r"\S+: python3 bench/run\.py",
}


class Command(NamedTuple):
    page: str
    text: str
    is_fenced: bool
    comment: str = ""

    def __str__(self):
        return f"{self.page}: {self.text}"

    @property
    def runners(self):
        return [runner for runner, pattern in RUNNERS.items() if re.match(pattern, str(self))]


def title(page):
    """Its path below docs/, since a page and its reference have one name."""
    return str(page.relative_to(KIT / "docs")) if KIT / "docs" in page.parents else page.name


def prose(page):
    return FENCE.sub("", page.read_text())


def commands(page):
    """In the page's order: the lines of its shell blocks, and its inline code, which need not be a command."""
    for found in re.finditer(FENCE.pattern + r"|`([^`]+)`", page.read_text()):
        _, language, block, span = found.groups()
        if span:
            yield Command(title(page), " ".join(span.replace("\\|", "|").split()), False)
        elif language in SHELLS:
            for line in block.replace("\\\n", "").splitlines():
                text, _, comment = f" {line}".partition(" # ")
                if text.strip():
                    yield Command(title(page), text.strip(), True, comment)


def claimed_by(test_file):
    """The commands that this test has to run. It passes its `__file__`."""
    runner = "/".join(test_file.split("/")[-2:])
    found = [command for page in PAGES for command in commands(page) if runner in command.runners]
    assert found, f"no command of the manual is left for {runner}"
    return found


def forms(text):
    """The ways to type it: each choice of `a|b`, bare, with its optional arguments, and with each option besides."""
    if choice := CHOICE.search(text):
        words = [word.strip() for word in (choice[1] or choice[2]).split("|")]
        spelled = [f"<{word}>" if choice[1] else word for word in words]
        return [form for word in spelled for form in forms(text.replace(choice[0], word, 1))]
    options = [part for part in OPTIONAL.findall(text) if part.startswith("-")]

    def keeping(option):
        def spell(part):
            return f" {part[1]}" if part[1] == option else "" if part[1] in options else f" <{part[1].rstrip('.…')}>"

        return OPTIONAL.sub(spell, text)

    return list(dict.fromkeys(itertools.chain([OPTIONAL.sub("", text)], map(keeping, [None, *options]))))


def filled(text, examples):
    """With an example for each `<placeholder>` and `PLACEHOLDER`. One that has none stands for itself."""

    def example(name):
        return examples.get(name, name.replace(" ", "-"))

    placeholder = r"<(\w[\w -]*)>|(?<= )([A-Z][A-Z-]+)(?= |$)"
    return re.sub(placeholder, lambda found: example(found[found.lastindex]), text)
