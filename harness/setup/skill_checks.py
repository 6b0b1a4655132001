"""What a SKILL.md or an agent's file must hold. The client skips a faulty one without a word."""

from __future__ import annotations

import difflib
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from harness import UserError
from harness.formats.frontmatter import YamlError, load

# A key takes one of some words, or a value of some types.
TEXT, FLAG, NAMES, MAP = (str,), (bool,), (str, list), (dict,)
KINDS = {str: "text", bool: "true or false", list: "a list", dict: "a map", int: "a whole number"}
SHARED: dict[str, Any] = {
    **dict.fromkeys(["name", "description", "model"], TEXT),
    "effort": "low medium high xhigh max",
    "background": FLAG,
    "hooks": MAP,
}
KEYS: dict[str, dict[str, Any]] = {
    "skills": {
        **SHARED,
        **dict.fromkeys(["license", "compatibility", "when_to_use", "agent"], TEXT),
        **dict.fromkeys(["allowed-tools", "disallowed-tools", "argument-hint", "arguments", "paths"], NAMES),
        **dict.fromkeys(["disable-model-invocation", "user-invocable"], FLAG),
        "metadata": MAP,
        "context": "fork",
        "shell": "bash powershell",
    },
    "agents": {
        **SHARED,
        **dict.fromkeys(["tools", "disallowedTools", "skills"], NAMES),
        "permissionMode": "default manual acceptEdits auto dontAsk bypassPermissions plan",
        "maxTurns": (int,),
        "mcpServers": (list, dict),
        "memory": "user project local",
        "isolation": "worktree",
        "color": "red blue green yellow purple orange pink cyan",
        "initialPrompt": TEXT,
    },
}
SKILL_LIMITS = {"name": 64, "description": 1024, "compatibility": 500}


class Report:
    def __init__(self, file: Path) -> None:
        self.file, self.name = str(file), ""
        self.errors: list[str] = []
        self.warnings: list[str] = []


def check(kind: str, paths: list[str]) -> list[Report]:
    """`kind` is "skills" or "agents". Names may repeat between paths, as a project's replace the user's."""
    reports = []
    for path in paths:
        owners: dict[str, str] = {}
        for file in _files(kind, Path(os.path.abspath(os.path.expanduser(path)))):
            report = _check_file(kind, file)
            if report.name and owners.setdefault(report.name, report.file) != report.file:
                report.errors.append(f"the name {report.name} is also that of {owners[report.name]}")
            reports.append(report)
    return reports


def usual_folders(kind: str, project: str, client_folder: str) -> list[str]:
    return list(filter(os.path.isdir, dict.fromkeys([f"{project}/.claude/{kind}", f"{client_folder}/{kind}"])))


def _files(kind: str, path: Path) -> list[Path]:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    if not (path / "SKILL.md").exists():
        path = next((each for each in (path / kind, path / ".claude" / kind) if each.is_dir()), path)
    if kind == "agents":
        return sorted(each for each in path.rglob("*.md") if each.name.lower() != "readme.md")
    found = {*path.rglob("*.[mM][dD]"), *path.glob("*/*.[mM][dD]")}  # rglob does not enter a linked skill
    return sorted(each for each in found if each.name.lower() == "skill.md")


def _check_file(kind: str, file: Path) -> Report:
    report = Report(file)
    try:
        text = file.read_text("utf-8-sig")
        match = re.match(r"---[ \t]*\n(.*?)^---[ \t]*$", text, re.S | re.M)
        fields = load(match[1], first_line=2) if match else None
    except (OSError, UnicodeError, YamlError) as error:
        report.errors.append(str(error) if isinstance(error, YamlError) else f"cannot be read as UTF-8 text: {error}")
        return report
    if not isinstance(fields, dict):
        report.errors.append("no frontmatter: the file must start with `key: value` lines between two `---` lines")
        return report
    for key, value in fields.items():
        _check_key(report, KEYS[kind], key, value)
    for key in ("name", "description"):
        if fields.get(key) is None or not str(fields[key]).strip():
            is_optional = (kind, key) == ("skills", "name")  # Claude Code takes the folder's
            (report.warnings if is_optional else report.errors).append(f"{key} is missing")
    report.name = fields["name"] if isinstance(fields.get("name"), str) else ""
    if report.name and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", report.name):
        report.errors.append("name must be lower-case letters and digits, with single hyphens between them")
    if kind == "skills":
        _check_skill(report, file, fields, text)
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text)
    for target in re.findall(r"\]\(([\w.][^\s):#$]*)(?:#[^)]*)?\)", prose):
        if not os.path.exists(file.parent / unquote(target)):
            report.warnings.append(f"links to {target}, which does not exist")
    return report


def _check_key(report: Report, keys: dict[str, Any], key: str, value: object) -> None:
    expected = keys.get(key)
    if not expected:
        close = difflib.get_close_matches("tools" if key == "allowed-tools" else key, keys, 1, 0.75)
        report.warnings.append(f"the client ignores the key {key}" + "".join(f": use {each}" for each in close))
    elif value is None or (expected is FLAG and str(value).lower() in ("yes", "no", "on", "off", "1", "0")):
        return
    elif isinstance(expected, str):
        if value not in expected.split():
            report.errors.append(f"{key} must be one of: {', '.join(expected.split())}")
    elif type(value) not in expected:
        report.errors.append(f"{key} must be {' or '.join(KINDS[each] for each in expected)}")


def _check_skill(report: Report, file: Path, fields: dict[str, Any], text: str) -> None:
    if file.name != "SKILL.md":
        report.errors.append("the file must be named SKILL.md")
    if report.name and report.name != file.parent.name:
        report.errors.append(f"name must be that of its folder, {file.parent.name}")
    for key, limit in SKILL_LIMITS.items():
        if len(str(fields.get(key, ""))) > limit:
            report.errors.append(f"{key} is longer than {limit} characters")
    if text.count("\n") >= 500:
        report.warnings.append("500 lines or more: move reference text to files beside it")
