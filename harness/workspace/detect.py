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
# Not `make install`, which installs the product and not its dependencies.
TARGETS = {"Build": ("build", "all"), "Test": ("test", "tests", "check"), "Lint": ("lint",)}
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
MARKDOWN_TOOLS = ("remark", "markdownlint", "pymarkdown", "mdformat", "rumdl", "prettier", "dprint")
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
    """The commands of each kind. With no manifest at the root, those of the folders just below it."""
    found = _commands_in(root, files) or _commands_below(root, files)
    return {kind: found[kind] for kind in KINDS if kind in found}


def markdown_tools(root: Path) -> list[str]:
    """The linters and formatters of Markdown that the project sets up: in a file of their own, or beside others."""
    own_files = [path.name.lstrip(".") for path in root.glob("*")]
    shared = _read(root, "package.json", "pyproject.toml", ".pre-commit-config.yaml", "tox.ini", *RUNNERS["make"])
    names = "\n".join([shared, *own_files])
    # Not `remark-gfm` and the like, with which a product reads Markdown.
    return [tool for tool in MARKDOWN_TOOLS if re.search(rf"(?<![\w-]){tool}(rc|-cli2?|Config|lnt)?(?![\w-])", names)]


def _commands_below(root: Path, files: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for folder in sorted({name.partition("/")[0] for name in files if "/" in name and _may_be_code(name)}):
        inside = [name.partition("/")[2] for name in files if name.startswith(folder + "/")]
        place = shlex.quote(f"./{folder}" if folder.startswith("-") else folder)
        for kind, lines in _commands_in(root / folder, inside).items():
            found.setdefault(kind, []).extend(f"(cd {place} && {line})" for line in lines)
    return found


def _commands_in(folder: Path, files: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for kind, line in (*_node(folder), *PythonProject(folder, files).commands(), *_fixed(folder, files)):
        if line:
            found.setdefault(kind, []).append(line)
    # A target of the project's own is how its authors run the tools above.
    found.update({kind: [line] for kind, line in _own_targets(folder)})
    return found


def _fixed(folder: Path, files: list[str]) -> Iterator[tuple[str, str]]:
    for manifests, lines in FIXED.items():
        is_present = any(any(folder.glob(pattern)) for pattern in manifests.split())
        if is_present and WRAPPED.get(manifests) not in files:
            yield from zip(KINDS, lines)


def _own_targets(folder: Path) -> Iterator[tuple[str, str]]:
    for runner, names in RUNNERS.items():
        text = _read(folder, *names)
        for kind, targets in TARGETS.items():
            defined = [name for name in targets if re.search(rf"^{name}( [^:=\n]*)?:(?!:?=)", text, re.M)]
            if defined:
                yield kind, f"{runner} {defined[0]}"


def _read(folder: Path, *names: str) -> str:
    return "\n".join(disk.read_text(str(folder / name)) for name in names)


def _node(folder: Path) -> Iterator[tuple[str, str]]:
    try:
        package: Any = json.loads(_read(folder, "package.json"))
    except ValueError:
        return
    if not isinstance(package, dict):
        return
    tool = _node_tool(folder, package)
    yield "Install", "npm ci" if tool == "npm" and (folder / "package-lock.json").exists() else f"{tool} install"
    yield from _node_scripts(package.get("scripts"), tool)


def _node_tool(folder: Path, package: dict[str, Any]) -> str:
    declared = str(package.get("packageManager")).partition("@")[0]
    locked = (tool for lock, tool in NODE_LOCKS.items() if (folder / lock).exists())
    return declared if declared in ("npm", *NODE_LOCKS.values()) else next(locked, "npm")


def _node_scripts(scripts: object, tool: str) -> Iterator[tuple[str, str]]:
    for kind in TARGETS:
        name = kind.lower()
        script = scripts.get(name) if isinstance(scripts, dict) else None
        if script and "no test specified" not in str(script):
            yield kind, f"{tool} test" if name == "test" and tool != "bun" else f"{tool} run {name}"


class PythonProject:
    """A folder's Python commands. Each method gives an empty line where the project has none."""

    def __init__(self, folder: Path, files: list[str]) -> None:
        requirements = sorted(path.name for path in folder.glob("*requirements*.txt"))
        self.folder = folder
        self.files = files
        self.manifests = _read(folder, "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile", *requirements)
        locked = (tool for lock, tool in PYTHON_LOCKS.items() if (folder / lock).exists())
        self.tool = next(locked, "poetry" if "[tool.poetry" in self.manifests else "")
        self.prefix = f"{self.tool} run " if self.tool else ""
        self.is_package = "setup.py" in files or bool(re.search(r"^\[(build-system|project)\]", self.manifests, re.M))

    def commands(self) -> list[tuple[str, str]]:
        if not self.manifests.strip() and "pytest.ini" not in self.files:
            return []
        return list(zip(KINDS, (self._install(), self._build(), self._test(), self._lint())))

    def _install(self) -> str:
        if self.tool:
            return "uv sync" if self.tool == "uv" else f"{self.tool} install"
        if self.is_package:
            return "python3 -m pip install -e ."
        return "python3 -m pip install -r requirements.txt" if "requirements.txt" in self.files else ""

    def _build(self) -> str:
        if not self.is_package:
            return ""
        return f"{self.tool} build" if self.tool in ("uv", "poetry", "pdm") else "python3 -m build"

    def _test(self) -> str:
        names = {PurePosixPath(name).name for name in self.files}
        if "pytest" in self.manifests or names & {"pytest.ini", "conftest.py"}:
            return f"{self.prefix}pytest" if self.tool else "python3 -m pytest"
        if "manage.py" in self.files:
            return f"{self.prefix}python3 manage.py test"
        tests = [name for name in self.files if name.endswith(".py") and TEST_FILE.fullmatch(PurePosixPath(name).name)]
        return f"{self.prefix}python3 -m {self._runner_of(tests)}" if tests else ""

    def _runner_of(self, tests: list[str]) -> str:
        sample = _read(self.folder, *tests[:20])
        if "pytest" in sample or "unittest" not in sample:
            return "pytest"
        start = PurePosixPath(tests[0]).parts[0]
        is_hidden = "/" in tests[0] and f"{start}/__init__.py" not in self.files  # discovery enters only packages
        return f"unittest discover -s {shlex.quote(start)}" if is_hidden else "unittest"

    def _lint(self) -> str:
        if "[tool.ruff" in self.manifests or {"ruff.toml", ".ruff.toml"}.intersection(self.files):
            return f"{self.prefix}ruff check ."
        return f"{self.prefix}flake8" if "[flake8]" in self.manifests or ".flake8" in self.files else ""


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
        path for path in found if not any(path.startswith(other) for other in found - {path} if other[-1] == "/")
    )


def own_command(repository: Repository) -> str:
    """A shell line for the work tree's root: the tests, else the build. Empty if the project names neither."""
    files = repository.files()
    found = commands(Path(repository.root), files)
    return " && ".join(found.get("Test") or found.get("Build") or ())
