"""What a SKILL.md or an agent's file must hold. The client skips a faulty one without a word."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from harness import UserError
from harness.base import disk
from harness.clients import default_client
from harness.config.spelling import closest
from harness.formats.frontmatter import YamlError, load
from harness.plans.text import prose

CLIENT_FOLDER = default_client().home_folder  # also its name in a project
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


@dataclass
class Report:
    file: str
    name: str = ""
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def check(kind: str, paths: list[str]) -> list[Report]:
    """Check the "skills" or "agents" at each path. Names may repeat between paths: a project's replace the user's."""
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
    return list(filter(os.path.isdir, dict.fromkeys([f"{project}/{CLIENT_FOLDER}/{kind}", f"{client_folder}/{kind}"])))


def _files(kind: str, path: Path) -> list[Path]:
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    folder = _folder_of(kind, path)
    if kind == "agents":
        return sorted(file for file in folder.rglob("*.md") if file.name.lower() != "readme.md")
    found = {*folder.rglob("*.[mM][dD]"), *folder.glob("*/*.[mM][dD]")}  # rglob does not enter a linked skill
    return sorted(file for file in found if file.name.lower() == "skill.md")


def _folder_of(kind: str, path: Path) -> Path:
    """The folder of skills or agents in a project or plugin; `path` itself if it is neither."""
    if (path / "SKILL.md").exists():
        return path
    return next((folder for folder in (path / kind, path / CLIENT_FOLDER / kind) if folder.is_dir()), path)


def _check_file(kind: str, file: Path) -> Report:
    report = Report(str(file))
    try:
        text = disk.decode(file.read_bytes(), "strict").replace("\r\n", "\n").replace("\r", "\n")
        fields = _frontmatter(text)
    except (OSError, UnicodeError, YamlError) as error:
        report.errors.append(str(error) if isinstance(error, YamlError) else f"cannot be read as UTF-8 text: {error}")
        return report
    for key, value in fields.items():
        if key in KEYS[kind]:
            report.errors += _value_errors(key, value, KEYS[kind][key])
        else:
            report.warnings.append(_unknown_key(key, KEYS[kind]))
    _check_identity(report, kind, fields)
    if kind == "skills":
        _check_skill(report, file, fields, text)
    report.warnings += [f"links to {target}, which does not exist" for target in _broken_links(file, text)]
    return report


def _frontmatter(text: str) -> dict[str, Any]:
    match = re.match(r"---[ \t]*\n(.*?)^---[ \t]*$", text, re.S | re.M)
    fields = load(match[1], first_line=2) if match else None
    if not isinstance(fields, dict):
        raise YamlError("no frontmatter: the file must start with `key: value` lines between two `---` lines")
    return fields


def _unknown_key(key: str, keys: dict[str, Any]) -> str:
    close = closest("tools" if key == "allowed-tools" else key, keys, 0.75)
    return f"the client ignores the key {key}" + (f": use {close}" if close else "")


def _value_errors(key: str, value: object, expected: Any) -> list[str]:
    if value is None or (expected is FLAG and str(value).lower() in ("yes", "no", "on", "off", "1", "0")):
        return []
    if isinstance(expected, str):
        return [] if value in expected.split() else [f"{key} must be one of: {', '.join(expected.split())}"]
    return [] if type(value) in expected else [f"{key} must be {' or '.join(KINDS[kind] for kind in expected)}"]


def _check_identity(report: Report, kind: str, fields: dict[str, Any]) -> None:
    for key in ("name", "description"):
        if fields.get(key) is None or not str(fields[key]).strip():
            is_optional = (kind, key) == ("skills", "name")  # the client takes the folder's
            (report.warnings if is_optional else report.errors).append(f"{key} is missing")
    report.name = fields["name"] if isinstance(fields.get("name"), str) else ""
    if report.name and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", report.name):
        report.errors.append("name must be lower-case letters and digits, with single hyphens between them")


def _broken_links(file: Path, text: str) -> list[str]:
    outside_code = re.sub(r"(`+).*?\1", "", prose(text))
    targets = re.findall(r"\]\(([\w.][^\s):#$]*)(?:#[^)]*)?\)", outside_code)
    return [target for target in targets if not os.path.exists(file.parent / unquote(target))]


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
