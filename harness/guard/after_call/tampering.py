"""Tests that an edit weakened. Old and new are compared by counts, which order, names and layout do not change."""

from __future__ import annotations

import re
from collections import Counter

from harness.base import disk
from harness.clients import Event
from harness.guard.after_call.edits import SUPPRESSIONS, Edit, warn
from harness.guard.after_call.tampering_config import weakenings

ADVICE = "If this was to make a check pass, put it back and fix the cause. If it is intended, tell the user why."
MAX_NEIGHBOURS = 200
# Closing marks are optional, so that an unclosed one is scanned once.
STRING = r'''"""[\s\S]*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?'''
SLASHES = r"(//.*|/\*[\s\S]*?(?:\*/|\Z))|"
HASH = r"((?<![$\{])#.*)|'''[\s\S]*?(?:'''|\Z)|" + STRING
LEXERS = {"rs": SLASHES + r""""(?:[^"\\]|\\[\s\S])*"?|'\\?.\'""", "py": HASH, "sh": HASH, "bash": HASH, "bats": HASH}
DEFAULT_LEXER = r"(?:\\.)|" + SLASHES + r"`[^`]*`?|" + STRING
TEST = (
    r"\bdef test\w*|\bfunc (?:\([^)\n]{0,80}\) )?(?:Test|Fuzz)\w*|#\[(?:\w+::)?(?:rs)?test\b"
    r"|@(?:Parameterized)?[Tt]est\b"
    r"|(?<![\w.])(?:[xf]?it|x?test|[a-z]{1,2}t?\.test)(?:\.\w+){0,2}\s*\(\s*[\"\[]|(?m:^[ \t]*test_\w+$)"
)
ASSERTION = (
    r"(?<!\w)(?:_?assert\w*|(?:expect|verify|_?check)\w*(?=!?\s*\()|require\.\w+|pytest\.(?:raises|warns|fail)|(?<=\.)should\b"
    r"|s?t\.(?:Error|Fatal|Fail|equal|not|ok|same|strict|deep|throws|match|is|true|false|error|rejects|has)\w*)"
)
SKIP = (
    r"\bmark\.(?:skip|xfail)\b|@(?:unittest\.)?(?:skip|expectedFailure)\b|(?<![\w.])x(?:it|test|describe)\s*\("
    r"|\b(?:it|test|describe|context|suite)(?:\.\w+)?\.(?:skip|todo|fixme|failing)\b|#\[ignore\b|@(?:Disabled|Ignore)\b"
    r"|\bskip: true|\bskip[iI]f\(\s*[tT]rue"
)
# Natural in a new test, which may need a platform or a package.
CONDITIONAL_SKIP = (
    r"\bskip(?:if|If|Unless|Test)\s*\(|\bpytest\.(?:skip|xfail)\(|\b[tb]\.Skip(?:f|Now)?\(|\b(?:this|t)\.skip\("
    r"|@Disabled\w+|\bassume(?:True|False)\(|(?m:^[ \t]*skip\b(?! *[=,:(]))"
)
FOCUS = r"\b(?:it|test|describe|context|suite)(?:\.\w+)?\.only\b|(?<![\w.])f(?:it|describe)\s*\(\s*\""
TRIVIAL = (
    r"(?m)\bassert (?:True|true|1|not False)[ \t]*(?:[,;]|$)|\bassert\b.{0,200}(?: or True|\|\| true)\b"
    r"|\b(?:assert(?:True|!|\.ok|\.True)?|t\.ok)\((?:t, )?(?:[tT]rue|1)[,)]|\bassertFalse\([fF]alse\)"
    r"|\bassert ([\w.]+) == \1[ \t]*$|\bassert(?:Equals?|_eq!|\.\w{0,10}[eE]qual)\((?:t, )?([\w.]+), ?\2\)"
    r"|\bexpect\(([\w.]+)\)\.to(?:Be|Equal|StrictEqual)\(\3\)|\bexpect\(true\)\.toBeTruthy"
)
TABLE = r"parametrize|\.each\b|\.forEach\b|\bfor\b|subTest|Parameterized|#\[(?:test_)?case|params="
NAMED_RULE = r"(?:\[|: ?\w|=\w| [a-z]{1,4}\d|-(?:next-)?line +[\w@]|\(\"|(?<=error)|(?<=\()(?!warnings|clippy::all))"


class Source:
    """Text as code, in which every string is empty, and comments."""

    def __init__(self, text: str, suffix: str) -> None:
        comments = []

        def blank(found: re.Match[str]) -> str:
            if found[1]:
                comments.append(found[1])
            return "" if found[1] else '""'

        if suffix == "rs" and "#[cfg(test)]" in text:  # what stands before it is the product
            product, _, text = text.partition("#[cfg(test)]")
        else:
            product = ""
        self.code = re.sub(LEXERS.get(suffix, DEFAULT_LEXER), blank, text)
        self.code = re.sub(r"(?m)^[ \t]*(?:import|from|use) .*", "", self.code)
        self.comments = "\n".join(comments)
        self.directives = "\n".join(
            [self.comments, *re.findall(r"\[allow\(.*|@SuppressWarnings.*", product + self.code)]
        ).lower()

    def count(self, pattern: str) -> int:
        return len(re.findall(pattern, self.code))


def check(event: Event, edits: list[Edit]) -> None:
    arrived = "\n".join(edit.new for edit in edits) if len(edits) > 1 else ""
    for edit in edits:
        found = findings(edit, arrived)
        if found:
            warn(event, "tampering", edit, "; ".join(found), ADVICE)


def findings(edit: Edit, arrived: str = "") -> list[str]:
    """How the edit weakens a check. `arrived` is the new text of the call's other files, where a test may have gone."""
    if edit.kind == "config":
        return [] if edit.is_new else weakenings(edit.old, edit.new)
    if edit.is_deleted:  # a patch does not show what the file held
        is_lost = "test" in disk.name(edit.path).lower() or ".spec." in edit.path
        return ["a test file was deleted"] if is_lost and not Source(arrived, edit.suffix).count(TEST) else []
    old, new = Source(edit.old, edit.suffix), Source(edit.new, edit.suffix)
    is_test = edit.kind == "test"
    found = ["a lint or type check was switched off"] if _is_silenced(old, new, is_test) else []
    if is_test:
        found += _disabled_tests(edit, old, new)
        found += filter(None, [_removed_check(edit, old, new, arrived)])
    return found


def _is_silenced(old: Source, new: Source, is_test: bool) -> bool:
    # Tests pass wrong types on purpose, so there only a marker that names no rule counts.
    marker = "(?:" + "|".join(map(re.escape, SUPPRESSIONS)) + ")" + (f"(?!{NAMED_RULE})" if is_test else "")
    return len(re.findall(marker, new.directives)) > len(re.findall(marker, old.directives))


def _disabled_tests(edit: Edit, old: Source, new: Source) -> list[str]:
    """The ways in which tests that are still there can no longer fail."""

    def has_more(pattern: str) -> bool:
        return new.count(pattern) > old.count(pattern)

    is_new_test = has_more(TEST) or edit.is_new
    signs = {
        "a test is now skipped": has_more(f"{SKIP}|{CONDITIONAL_SKIP}") and (has_more(SKIP) or not is_new_test),
        "a test is now focused, so the others do not run": has_more(FOCUS),
        "an assertion was made trivial": has_more(TRIVIAL),
        "a failure is now ignored": edit.suffix in ("sh", "bash", "bats") and has_more(r"\|\| *true|\bset \+e"),
    }
    return [what for what, is_seen in signs.items() if is_seen]


def _removed_check(edit: Edit, old: Source, new: Source, arrived: str) -> str:
    """Whether a test or an assertion went with nothing in its place, for the message; empty if not."""
    lost_assertions = new.count(ASSERTION) < old.count(ASSERTION)
    if lost_assertions and len(re.findall(ASSERTION, new.comments)) > len(re.findall(ASSERTION, old.comments)):
        return "an assertion was commented out"
    if new.count(TABLE) > old.count(TABLE):
        return ""
    if new.count(TEST) < old.count(TEST) and (lost_assertions or not _adds_calls(old, new)):
        what = "a test was deleted"
    elif lost_assertions and not _adds_calls(old, new):
        what = "an assertion was removed"
    else:
        return ""
    return "" if _was_moved(edit, arrived) else what


def _adds_calls(old: Source, new: Source) -> bool:
    """Whether there is a new call or comparison, which may have taken the place of several assertions."""
    before, after = (
        Counter(re.findall(r"\b(?!print|log)\w+(?=!?\()|== [\[({]| and |&&", source.code)) for source in (old, new)
    )
    return bool(after - before)


def _was_moved(edit: Edit, arrived: str) -> bool:
    """Whether another file of the call or the folder now has every test and assertion that this one lost."""

    def lines(text: str) -> set[str]:
        return {line.strip() for line in text.split("\n")}

    lost = {line for line in lines(edit.old) - lines(edit.new) if re.search(f"{TEST}|{ASSERTION}|\\('", line)}
    if not lost:
        return False
    if lost <= lines(arrived):
        return True
    if not any(re.search(TEST, line.replace("'", '"')) for line in lost):
        return False
    return any(lost <= lines(disk.read_text(path, 1 << 18)) for path in _neighbours(edit))


def _neighbours(edit: Edit) -> list[str]:
    folder = disk.parent(edit.path)
    paths = [disk.join(folder, name) for name in disk.entries(folder) if name.endswith("." + edit.suffix)]
    return [path for path in paths[:MAX_NEIGHBOURS] if path != edit.path and disk.kind(path) == disk.FILE]
