"""What an edit changed, and the gate before the checks on it. It runs after every edit, so it imports little more."""

from __future__ import annotations

from harness.base import disk
from harness.clients import toolcall
from harness.workspace.redactor import redactor_for
from harness.workspace.secrets import may_be_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.clients.outcome import Outcome

CODE = "py js jsx ts tsx mjs cjs mts cts vue svelte go rs java kt sh bash bats".split()
TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "specs", "e2e"}
VENDORED = {"vendor", "third_party", "node_modules"}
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
    check_edits(event, _edits(event))


def check_edits(event: Event, edits: list[Edit]) -> None:
    workspace = event.workspace
    for edit in edits:
        edit.path = workspace.stored(disk.join(workspace.cwd, edit.path.replace("\0", "")))
        root = workspace.session_root  # a project may itself lie in a folder named `tests`
        inside = disk.below(edit.path, root)
        edit.kind = kind_of(edit, disk.relative(edit.path, root) if inside else "/".join(edit.path.split("/")[-3:]))
        if may_be_secret(disk.name(edit.path).lower()):
            redactor_for(workspace).learn_edit(edit.path, edit.new)
        if edit.is_new:
            from harness.guard.after_call import credentials

            credentials.check(event, edit)
    if any(edit.kind for edit in edits):
        from harness.guard.after_call import tampering

        tampering.check(event, edits)


def _edits(event: Event) -> list[Edit]:
    call = event.call
    if isinstance(call, toolcall.Patch):
        return _patched(plain(call.command))
    if isinstance(call, toolcall.Edit) and (call.content is not None or call.replacements):
        return [_edited(call, event.outcome)]
    return []


def warn(event: Event, rule: str, edit: Edit, found: str, advice: str) -> None:
    from harness.guard.overrides import stoplog

    event.tell(f"WARNING [{rule}]: {event.workspace.show(edit.path)}: {found}.\n{advice}")
    stoplog.record_warning(event, rule, edit.path, found)


def kind_of(edit: Edit, path: str) -> str:
    """`config`, `test`, `source` with more suppression markers than before, or empty for nothing to check."""
    if not VENDORED.isdisjoint(path.split("/")):
        return ""
    if _is_config(edit, path.lower()):
        return "config"
    if edit.suffix not in CODE:
        return ""
    if is_test_path(path) or (edit.suffix == "rs" and ("test]" in edit.old or "assert" in edit.old)):
        return "test"
    old, new = edit.old.lower(), edit.new.lower()
    return "source" if any(mark in new and new.count(mark) > old.count(mark) for mark in SUPPRESSIONS) else ""


def _is_config(edit: Edit, path: str) -> bool:
    is_ci = edit.suffix in ("yml", "yaml") and any(part in "/" + path for part in CI_NAMES)
    return is_ci or (path.rpartition("/")[2].lstrip(".").startswith(CONFIG_NAMES) and edit.suffix != "md")


def is_test_path(path: str) -> bool:
    *folders, name = path.lower().split("/")
    words = name.replace("-", "_").replace(".", "_").split("_")
    return bool(
        TEST_FOLDERS.intersection(folders)
        or {"test", "tests", "conftest", "bats"}.intersection(words)
        or words[-2:-1] in (["spec"], ["cy"])
        or path.rpartition(".")[0].endswith(("Test", "Tests", "IT"))
    )


def plain(text: str) -> str:
    """A file's text from a payload as we would read it from the disk, and with plain line ends."""
    return disk.as_read_back(text).replace("\r\n", "\n")


def _edited(call: toolcall.Edit, outcome: Outcome) -> Edit:
    old = plain(outcome.original_text)
    if call.content is not None:
        return Edit(call.path, old, plain(call.content), is_new=not old and not outcome.replaced_file)
    steps = [toolcall.Replacement(plain(step.old), plain(step.new), step.everywhere) for step in call.replacements]
    new, is_exact = toolcall.Edit(call.tool, call.path, replacements=steps).applied_to(old)
    if is_exact:
        return Edit(call.path, old, new)
    # The whole file is not known, so compare the pieces.
    olds, news = "\n".join([step.old for step in steps]), "\n".join([step.new for step in steps])
    return Edit(call.path, olds, news, is_new=not old and not steps[0].old)


def _patched(patch: str) -> list[Edit]:
    from harness.formats.patches import ADD, DELETE, read_envelope

    edits = []
    for file in read_envelope(patch):
        edit = Edit(file.moved_to or file.name, file.old_text, file.new_text, is_new=file.action == ADD)
        edit.is_deleted = file.action == DELETE
        edits.append(edit)
    return edits
