"""What a project's own files say about how it is built and tested, and where its code is."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from harness.base import disk
from harness.workspace.repository import Repository

KINDS = ("Install", "Build", "Test", "Lint")
NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
RUNNERS = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile", ".justfile")}
# The first manifest in a row that exists gives the row's commands, in the order of KINDS.
FIXED = {
    "go.mod": ("", "go build ./...", "go test ./...", "go vet ./..."),
    "Cargo.toml": ("", "cargo build", "cargo test", "cargo clippy"),
    "mvnw": ("", "./mvnw package", "./mvnw test"),
    "pom.xml": ("", "mvn package", "mvn test"),
    "gradlew": ("", "./gradlew build", "./gradlew test"),
    "build.gradle build.gradle.kts": ("", "gradle build", "gradle test"),
    "*.sln *.csproj": ("", "dotnet build", "dotnet test"),
    "Package.swift": ("", "swift build", "swift test"),
    "mix.exs": ("mix deps.get", "mix compile", "mix test"),
    "CMakeLists.txt": ("", "cmake -B build && cmake --build build", "ctest --test-dir build"),
    "Gemfile": ("bundle install",),
    ".rspec": ("", "", "bundle exec rspec"),
    "composer.json": ("composer install",),
    "phpunit.xml phpunit.xml.dist": ("", "", "vendor/bin/phpunit"),
}
WRAPPED = {"pom.xml": "mvnw", "build.gradle build.gradle.kts": "gradlew"}
SOURCE = re.compile(
    r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|rb|php|java|kt|scala|swift|cs|exs?|c|cc|cpp|h|hpp|lua|dart|sh)$"
)
TEST_FILE = re.compile(r"test_.*|.*[._](test|spec)\.\w+|tests?\.\w+")
TOOLING = re.compile(
    r"(setup|conftest|noxfile|manage|tasks|versioneer|gulpfile|gruntfile)\.\w+|.*\.(conf|config|d|sh)(\.\w+)?"
)
NOT_CODE = set(
    "test tests testing spec specs __tests__ e2e fixtures testdata doc docs documentation example examples samples"
    " bench benchmark benchmarks scripts vendor third_party node_modules venv dist build target coverage"
    " openspec".split()
)


def commands(root: Path, files: list[str]) -> dict[str, list[str]]:
    """By kind. With no manifest at the root, those of the folders just below it."""
    found = _commands_in(root, files)
    if not found:
        for folder in sorted({name.partition("/")[0] for name in files if "/" in name and _may_be_code(name)}):
            inside = [name.partition("/")[2] for name in files if name.startswith(folder + "/")]
            place = shlex.quote(f"./{folder}" if folder.startswith("-") else folder)
            for kind, lines in _commands_in(root / folder, inside).items():
                found.setdefault(kind, []).extend(f"(cd {place} && {line})" for line in lines)
    return {kind: found[kind] for kind in KINDS if kind in found}


def _commands_in(folder: Path, files: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    fixed = (
        pair
        for manifests, lines in FIXED.items()
        if any(any(folder.glob(pattern)) for pattern in manifests.split())
        and not (manifests in WRAPPED and WRAPPED[manifests] in files)
        for pair in zip(KINDS, lines)
    )
    for kind, line in (*_node(folder), *_python(folder, files), *fixed):
        if line:
            found.setdefault(kind, []).append(line)
    # A target of the project's own is how its authors run the tools above.
    for runner, names in RUNNERS.items():
        text = _read(folder, *names)
        for kind in KINDS[1:]:  # `make install` installs the product, not its dependencies
            targets = {"Build": ("build", "all"), "Test": ("test", "tests", "check"), "Lint": ("lint",)}[kind]
            defined = [name for name in targets if re.search(rf"^{name}( [^:=\n]*)?:(?!:?=)", text, re.M)]
            if defined:
                found[kind] = [f"{runner} {defined[0]}"]
    return found


def _read(folder: Path, *names: str) -> str:
    return "\n".join(disk.read_text(str(folder / name)) for name in names)


def _node(folder: Path) -> Iterator[tuple[str, str]]:
    try:
        package: Any = json.loads(_read(folder, "package.json"))
    except ValueError:
        return
    if not isinstance(package, dict):
        return
    declared = str(package.get("packageManager")).partition("@")[0]
    locked = (tool for lock, tool in NODE_LOCKS.items() if (folder / lock).exists())
    tool = declared if declared in ("npm", *NODE_LOCKS.values()) else next(locked, "npm")
    yield "Install", "npm ci" if tool == "npm" and (folder / "package-lock.json").exists() else f"{tool} install"
    scripts = package["scripts"] if isinstance(package.get("scripts"), dict) else {}
    for kind in KINDS[1:]:
        script = kind.lower()
        if scripts.get(script) and "no test specified" not in str(scripts[script]):
            yield kind, f"{tool} test" if script == "test" and tool != "bun" else f"{tool} run {script}"


def _python(folder: Path, files: list[str]) -> Iterator[tuple[str, str]]:
    requirements = sorted(path.name for path in folder.glob("*requirements*.txt"))
    text = _read(folder, "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile", *requirements)
    if not text.strip() and "pytest.ini" not in files:
        return
    tool = next((tool for lock, tool in PYTHON_LOCKS.items() if (folder / lock).exists()), "")
    tool = tool or ("poetry" if "[tool.poetry" in text else "")
    prefix = f"{tool} run " if tool else ""
    is_package = "setup.py" in files or re.search(r"^\[(build-system|project)\]", text, re.M)
    if tool:
        yield "Install", "uv sync" if tool == "uv" else f"{tool} install"
    elif is_package:
        yield "Install", "python3 -m pip install -e ."
    elif "requirements.txt" in files:
        yield "Install", "python3 -m pip install -r requirements.txt"
    if is_package:
        yield "Build", f"{tool} build" if tool in ("uv", "poetry", "pdm") else "python3 -m build"
    names = {PurePosixPath(name).name for name in files}
    tests = [name for name in files if name.endswith(".py") and TEST_FILE.fullmatch(PurePosixPath(name).name)]
    if "pytest" in text or names & {"pytest.ini", "conftest.py"}:
        yield "Test", f"{prefix}pytest" if tool else "python3 -m pytest"
    elif "manage.py" in files:
        yield "Test", f"{prefix}python3 manage.py test"
    elif tests and "pytest" not in (sample := _read(folder, *tests[:20])) and "unittest" in sample:
        start = PurePosixPath(tests[0]).parts[0]
        hidden = "/" in tests[0] and f"{start}/__init__.py" not in files  # discovery enters only packages
        yield "Test", f"{prefix}python3 -m unittest" + (f" discover -s {shlex.quote(start)}" if hidden else "")
    elif tests:
        yield "Test", f"{prefix}python3 -m pytest"
    if "[tool.ruff" in text or {"ruff.toml", ".ruff.toml"}.intersection(files):
        yield "Lint", f"{prefix}ruff check ."
    elif "[flake8]" in text or ".flake8" in files:
        yield "Lint", f"{prefix}flake8"


def _may_be_code(name: str) -> bool:
    *folders, file = name.lower().split("/")
    hidden = any(part.startswith(".") for part in (*folders, file))
    return not hidden and not NOT_CODE.intersection(folders) and name.isprintable() and "`" not in name


def code_paths(files: list[str]) -> list[str]:
    """The top-level folders and files that hold source code. A `src/` needs no listing, so it stands for itself."""
    found = set()
    for name in filter(_may_be_code, filter(SOURCE.search, files)):
        top, slash, _ = name.partition("/")
        file = PurePosixPath(name).name.lower()
        if "/src/" in f"/{name}":
            found.add(f"/{name}".partition("/src/")[0][1:] + "/src/" if top != "src" else "src/")
        elif not TEST_FILE.fullmatch(file) and not TOOLING.fullmatch(file):
            found.add(top + slash)
    return sorted(
        path for path in found if not any(path.startswith(each) for each in found - {path} if each[-1] == "/")
    )


def own_command(repository: Repository) -> str:
    """A shell line for the work tree's root: the tests, else the build. Empty if the project names neither."""
    files = repository.names("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    found = commands(Path(repository.root), files)
    return " && ".join(found.get("Test") or found.get("Build") or ())
