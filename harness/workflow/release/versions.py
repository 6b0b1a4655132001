"""Semantic versions: in tags, in the project's manifest, and the one that comes next."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.quickjson import value_at
from harness.formats import toml
from harness.workflow.release.commits import Commit
from harness.workspace.repository import Repository

# A prerelease as semver writes it, `-rc.1`, or as Python does, `rc1` and `.dev0`.
VERSION = re.compile(r"[vV]?(\d+)\.(\d+)\.(\d+)(-[0-9A-Za-z.-]+|\.?(?:a|b|rc|dev)\d+)?(?:\+[0-9A-Za-z.-]+)?", re.A)
MODULES = ("__init__", "__about__", "__version__", "_version", "version")
MANIFESTS = (
    ("package.json", "version"),
    ("pyproject.toml", "project.version"),
    ("pyproject.toml", "tool.poetry.version"),
    ("Cargo.toml", "package.version"),
    ("Cargo.toml", "workspace.package.version"),
    ("composer.json", "version"),
    (".claude-plugin/plugin.json", "version"),
    ("VERSION", ""),
    ("version.txt", ""),
)
# Where a version is a line of code or of a looser format: the files, and what stands just before it.
DECLARED = (
    ("setup.cfg", r"^version\s*=\s*"),
    ("setup.py", r"(?<![\w.])version\s*=\s*['\"]"),
    *((f"{top}*/{name}.py", r"^__version__\b.*?=\s*['\"]") for top in ("src/", "") for name in MODULES),
    ("lib/*/version.rb", r"\bVERSION\s*=\s*['\"]"),
    ("gradle.properties", r"^version\s*=\s*"),
    ("build.gradle*", r"^version\s*=?\s*['\"]"),
    ("mix.exs", r"(?:@version|\bversion:)\s+\""),
    ("pubspec.yaml", r"^version:\s*['\"]?"),
)
# What in pyproject.toml makes a build take its version from the tags: a key, and the values that say so, or any.
FROM_TAGS = (
    ("tool.setuptools_scm", ()),
    ("tool.setuptools-git-versioning.enabled", (True,)),
    ("tool.versioneer", ()),
    ("tool.versioningit", ()),
    ("tool.poetry-dynamic-versioning.enable", (True,)),
    ("tool.hatch.version.source", ("vcs", "versioningit", "uv-dynamic-versioning")),
    ("tool.pdm.version.source", ("scm",)),
)
SETUP_FROM_TAGS = re.compile(
    r"^[^#\n]*\b(?:use_scm_version\s*=(?!\s*False)|versioneer\.get_version|pbr\s*=\s*True)", re.M
)
PYTHON_FILES = (".py", "pyproject.toml", "setup.cfg")


class Version(NamedTuple):
    major: int
    minor: int
    patch: int
    prerelease: str = ""

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}{self.prerelease}"

    @property
    def is_draft(self) -> bool:
        return "dev" in self.prerelease or "SNAPSHOT" in self.prerelease

    def rank(self) -> tuple[Any, ...]:
        words = re.findall(r"\d+|[A-Za-z]+", self.prerelease)
        return (*self[:3], not self.prerelease, [(0, int(word)) if word.isdigit() else (1, word) for word in words])


def parse(text: str) -> Version | None:
    found = VERSION.fullmatch(text.strip())
    return Version(int(found[1]), int(found[2]), int(found[3]), found[4] or "") if found else None


class Tag(NamedTuple):
    name: str
    version: Version


def tags(repository: Repository, *options: str) -> list[Tag]:
    """The tags that are versions, lowest first. `options` are those of `git tag`."""
    names = repository.line("tag", "--no-column", *options).split()
    found = [Tag(name, version) for name in names if (version := parse(name))]
    return sorted(found, key=lambda tag: tag.version.rank())


def in_manifest(repository: Repository) -> tuple[str, Version | None]:
    """The first manifest in which a person sets the version, and that version.

    That is no file that git ignores, and no Python file where the build writes the version from the tags. 0.0.0 is
    the placeholder of projects that go by their tags.
    """
    root = repository.root
    own = set(repository.files())
    generated = PYTHON_FILES if comes_from_tags(root) else ()
    for name, version in chain(_in_data_files(root), _in_code(root)):
        if version and any(version[:3]) and name in own and not name.endswith(generated):
            return name, version
    return "", None


def comes_from_tags(root: str) -> bool:
    """Whether the project's Python build takes its version from git's tags."""
    text = disk.read_text(f"{root}/pyproject.toml")
    setting = partial(_value_at, "pyproject.toml", text)
    if setting("project.version") or setting("tool.setuptools.dynamic.version"):
        return False
    if any(setting(key) in values if values else setting(key) is not None for key, values in FROM_TAGS):
        return True
    return bool(SETUP_FROM_TAGS.search(disk.read_text(f"{root}/setup.py")))


def _in_data_files(root: str) -> Iterator[tuple[str, Version | None]]:
    spelled = {name.lower(): name for name in sorted(disk.entries(root), reverse=True)}
    for usual, key in MANIFESTS:
        name = usual if key else spelled.get(usual.lower(), usual)
        text = disk.read_text(f"{root}/{name}")
        values = [_value_at(name, text, key)] if key and text.strip() else text.splitlines()
        yield name, next(filter(None, (parse(value) for value in values if isinstance(value, str))), None)


def _in_code(root: str) -> Iterator[tuple[str, Version | None]]:
    for pattern, before in DECLARED:
        for path in sorted(Path(root).glob(pattern)):
            if found := re.search(f"(?m){before}([\\w.+-]+)", disk.read_text(str(path))):
                yield path.relative_to(root).as_posix(), parse(found[1])


def _value_at(name: str, text: str, key: str) -> object:
    try:
        value = json.loads(text) if name.endswith(".json") else toml.loads(text)
    except ValueError as error:  # passed over, it would lead to a wrong version
        raise UserError(f"Cannot read the version in {name}: {error}. Fix it, then try again.") from None
    return value_at(value, *key.split("."))


def bumped(last: Version, commits: list[Commit]) -> tuple[Version, str]:
    """The version after the release `last`, and why."""
    breaking = any(commit.breaking for commit in commits)
    if breaking and last.major:
        return Version(last.major + 1, 0, 0), "a breaking change"
    if breaking or any(commit.type == "feat" for commit in commits):
        return Version(last.major, last.minor + 1, 0), "a breaking change before 1.0" if breaking else "a new feature"
    return Version(last.major, last.minor, last.patch + 1), "no feature and no breaking change"
