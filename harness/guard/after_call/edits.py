"""What an edit changed, and the gate before the checks on it. It runs after every edit, so it imports nothing more."""

from __future__ import annotations

from harness.base import disk
from harness.clients import toolcall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.clients import Event

CODE = "py js jsx ts tsx mjs cjs mts cts vue svelte go rs java kt sh bash bats".split()
TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "specs", "e2e"}
CI_NAMES = ("/.github/workflows/", "/.github/actions/", "/.circleci/", "/.buildkite/", "gitlab-ci", "-pipelines.y")
CONFIG_NAMES = tuple(
    "pyproject.toml setup.cfg tox.ini pytest.ini mypy.ini coveragerc ruff.toml pyrightconfig package.json tsconfig"
    " jest.config vitest.config vite.config nycrc c8rc eslintrc eslint.config codecov.y golangci. cargo.toml pom.xml"
    " tarpaulin.toml build.gradle makefile justfile jenkinsfile travis.yml".split()
)
SUPPRESSIONS = (
    "noqa|type: ignore|type:ignore|pyright: ignore|mypy: ignore|pylint: disable|pylint: skip|eslint-disable"
    "|biome-ignore|@ts-ignore|@ts-nocheck|@ts-expect-error|nolint|[allow(|@suppresswarnings|shellcheck disable"
).split("|")


class Edit:
    """One file before and after; for a patch, only the parts that it shows."""

    def __init__(self, path: str, old: str = "", new: str = "", is_new: bool = False) -> None:
        self.path = path
        self.old = old
        self.new = new
        self.is_new = is_new
        self.is_deleted = False
        self.suffix = disk.name(path).rpartition(".")[2].lower()
        self.kind = ""


def check(event: Event) -> None:
    call, workspace = event.call, event.workspace
    if isinstance(call, toolcall.Patch):
        edits = _patched(_plain(call.command))
    elif isinstance(call, toolcall.Edit) and (call.content is not None or call.replacements):
        edits = [_edited(call, event.payload.get("tool_response"))]
    else:
        return
    for edit in edits:
        edit.path = workspace.stored(disk.join(workspace.cwd, edit.path.replace("\0", "")))
        root = workspace.session_root  # a project may itself lie in a folder named `tests`
        inside = disk.below(edit.path, root)
        edit.kind = kind_of(edit, disk.relative(edit.path, root) if inside else "/".join(edit.path.split("/")[-3:]))
        if edit.is_new:
            from harness.guard.after_call import credentials

            credentials.check(event, edit)
    if any(edit.kind for edit in edits):
        from harness.guard.after_call import tampering

        tampering.check(event, [edit for edit in edits if edit.kind])


def warn(event: Event, rule: str, edit: Edit, found: str, advice: str) -> None:
    from harness.guard.overrides import stoplog

    event.tell(f"WARNING [{rule}]: {event.workspace.show(edit.path)}: {found}.\n{advice}")
    stoplog.record_warning(event, rule, edit.path, found)


def kind_of(edit: Edit, path: str) -> str:
    """`config`, `test`, `source` with more suppression markers than before, or empty for nothing to check."""
    *folders, name = path.lower().split("/")
    is_ci = edit.suffix in ("yml", "yaml") and any(part in "/" + path.lower() for part in CI_NAMES)
    if is_ci or (name.lstrip(".").startswith(CONFIG_NAMES) and edit.suffix != "md"):
        return "config"
    if edit.suffix not in CODE:
        return ""
    words = name.replace("-", "_").replace(".", "_").split("_")
    if (
        TEST_FOLDERS.intersection(folders)
        or {"test", "tests", "conftest", "bats"}.intersection(words)
        or words[-2:-1] in (["spec"], ["cy"])
        or path.rpartition(".")[0].endswith(("Test", "Tests", "IT"))
        or (edit.suffix == "rs" and ("test]" in edit.old or "assert" in edit.old))
    ):
        return "test"
    old, new = edit.old.lower(), edit.new.lower()
    return "source" if any(mark in new and new.count(mark) > old.count(mark) for mark in SUPPRESSIONS) else ""


def _plain(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n")


def _text(fields: Any, key: str) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    return _plain(value) if isinstance(value, str) else ""


def _edited(call: toolcall.Edit, response: Any) -> Edit:
    old = _text(response, "originalFile")
    if call.content is not None:
        return Edit(call.path, old, _plain(call.content), not old and _text(response, "type") != "update")
    steps = [(_plain(before), _plain(after), everywhere) for before, after, everywhere in call.replacements]
    new = old
    for before, after, everywhere in steps:
        if not before or before not in new:  # the whole file is not known, so compare the pieces
            olds, news, _ = zip(*steps)
            return Edit(call.path, "\n".join(olds), "\n".join(news), not old and not olds[0])
        new = new.replace(before, after, -1 if everywhere else 1)
    return Edit(call.path, old, new)


def _patched(patch: str) -> list[Edit]:
    files: list[tuple[str, str, list[str]]] = []
    for line in patch.split("\n"):
        marker, _, name = line.rstrip().partition(": ")
        if marker in ("*** Add File", "*** Update File", "*** Delete File"):
            files.append((marker, name, []))
        elif files and marker == "*** Move to":
            files[-1] = (files[-1][0], name, files[-1][2])
        elif files:
            files[-1][2].append(line)
    edits = []
    for marker, name, lines in files:
        old, new = ("\n".join([line[1:] for line in lines if line[:1] in signs]) for signs in (" -", " +"))
        edits.append(Edit(name, old, new, marker == "*** Add File"))
        edits[-1].is_deleted = marker == "*** Delete File"
    return edits
