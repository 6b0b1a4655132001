"""What a build, an install or a cache brings back by itself."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

# Nobody keeps work of their own under these names.
ALWAYS = frozenset(
    "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv .eggs"
    " .next .nuxt .svelte-kit .astro .angular .turbo .parcel-cache .vite .cache .gradle .terraform .dart_tool"
    " .docusaurus .expo .serverless .aws-sam cdk.out .pnpm-store .sass-cache .ipynb_checkpoints .zig-cache"
    " .nyc_output .stack-work"
    " htmlcov DerivedData CMakeFiles playwright-report storybook-static .DS_Store .coverage .eslintcache .tap".split()
)
ALWAYS_ENDINGS = (".pyc", ".pyo", ".egg-info", ".tsbuildinfo", ".o", ".class")
# Build output if git ignores it, or where there is no repository to ask.
USUALLY = frozenset("build dist target out coverage _build venv test-results".split())
# Build output if git ignores it.
IF_IGNORED = frozenset(
    "bin obj lib libs es esm cjs umd types typings gen generated vendor deps Pods tmp temp .tmp .temp log logs cache"
    " site _site public release debug Release Debug .build .output .vercel .netlify reports pkg env apidocs".split()
)
# Of those, the ones where people and running apps also keep things of their own.
MIXED = frozenset("tmp temp .tmp .temp env public reports".split())
UPLOADS = frozenset("upload uploads uploaded user_uploads user-uploads attachments".split())
TOOL_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt")
IGNORED_ENDINGS = (
    *".log .map .so .dylib .dll .a .exe .wasm .jar .whl .tgz .min.js .min.css .d.ts .lcov .prof .pid .tmp".split(),
    *".cache .swp .test .out .orig .rej .lock -lock.json -lock.yaml coverage.xml junit.xml".split(),
)
BINARIES = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
HOME_CACHES = (
    ".cache .npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache .local/share/pnpm/store .gradle/caches"
    " .m2/repository .ivy2/cache .cargo/registry .cargo/git go/pkg .nuget/packages .composer/cache .node-gyp .ccache"
    " Library/Caches Library/Logs Library/pnpm/store .cocoapods/repos .swiftpm/cache .pub-cache/hosted"
    " .gradle/daemon .gradle/wrapper/dists .android/cache Library/org.swift.swiftpm/cache"
).split()
# Not Archives, UserData or a simulator's own data, which nothing brings back.
DEVELOPER_CACHES = (
    *"Xcode/DerivedData Xcode/DocumentationCache Xcode/DocumentationIndex Xcode/UserData/Previews".split(),
    *"CoreSimulator/Caches CoreSimulator/Temp XCTestDevices XCPGDevices".split(),
    *[f"Xcode/{system} DeviceSupport" for system in ("iOS", "watchOS", "tvOS", "visionOS", "macOS")],
    *("Xcode/iOS Device Logs", "Xcode/DeviceLogs", "Xcode/UserData/IB Support"),
)
_CACHE_STARTS = (*[cache + "/" for cache in HOME_CACHES], *[f"Library/Developer/{name}/" for name in DEVELOPER_CACHES])
# Right in an app's own folder, which is in ~/.config on Linux and in ~/Library/Application Support on a Mac.
APP_CACHES = ("Cache", "Caches", "CachedData", "CachedExtensionVSIXs", "Code Cache", "GPUCache", "logs")


def is_always_regenerable(workspace: Workspace, path: str) -> bool:
    """By its name or a folder's above it, with no need to ask git."""
    if disk.below(path, workspace.home) and _is_home_cache(disk.relative(path, workspace.home) + "/"):
        return True
    repository = workspace.repository(disk.parent(path))
    root = repository.root if repository else workspace.project if workspace.in_project(path) else "/"
    name = disk.relative(path, root)
    parts = name.split("/")
    if any(part in ALWAYS or part.endswith(ALWAYS_ENDINGS) for part in parts):
        return True
    configured = workspace.config(repository.root if repository else "").strings("guard.regenerable_paths")
    return any(fits(pattern, path, name, workspace.home) for pattern in configured)


def _is_home_cache(name: str) -> bool:
    """Whether `name`, which is relative to the home folder and ends in a slash, is in a cache."""
    if name.startswith(("Library/Containers/", "Library/Group Containers/", "Library/Developer/CoreSimulator/")):
        if "/Library/Caches/" in name or "/Library/Logs/" in name:  # each sandboxed app has a home of its own
            return True
    parts = name.replace("Library/Application Support/", ".config/", 1).split("/")
    return name.startswith(_CACHE_STARTS) or (parts[0] == ".config" and len(parts) > 3 and parts[2] in APP_CACHES)


def fits(pattern: str, path: str, name: str, home: str) -> bool:
    """Whether a configured pattern covers `path`, whose `name` is relative to its repository. As in .gitignore."""
    pattern = pattern.rstrip("/").replace("**/", "*").replace("/**", "")
    if pattern.startswith("~/"):
        pattern, names = home + pattern[1:], [path]
    elif "/" in pattern:
        names = [path, name, "/" + name, "./" + name]
    else:
        names = name.split("/")
    return any(matches(pattern, form) or matches(pattern + "/*", form) for form in names)


def is_output(path: str, ignored: bool) -> bool:
    """Whether a file or folder that git does not track is build output, a dependency folder or an ignored log."""
    name = disk.name(path)
    if name in ALWAYS or name.endswith(ALWAYS_ENDINGS):
        return True
    if disk.kind(path) == disk.FOLDER:
        return _is_output_folder(path, name, ignored)
    return ignored and _is_output_file(path, name)


def _is_output_folder(path: str, name: str, ignored: bool) -> bool:
    if ignored and (name in USUALLY or name in IF_IGNORED or name.startswith(("build-", "dist-", "cmake-build"))):
        return True
    return _is_marked_by_a_tool(path)


def _is_marked_by_a_tool(folder: str) -> bool:
    return any(disk.kind(f"{folder}/{marker}") for marker in TOOL_MARKERS)


def is_mixed(folder: str) -> bool:
    """Whether an output folder may also hold what nothing brings back."""
    return disk.name(folder) in MIXED and not _is_marked_by_a_tool(folder)


def is_upload(path: str, folder: str) -> bool:
    """Whether `path` is in a folder of uploads below `folder`."""
    return not UPLOADS.isdisjoint(disk.relative(path, folder).lower().split("/")[:-1])


def _is_output_file(path: str, name: str) -> bool:
    stem, _, ending = path.rpartition(".")
    sources = (".ts", ".tsx", ".scss") if ending in ("js", "cjs", "mjs", "css") else ()
    is_compiled = any(disk.kind(stem + source) for source in sources)
    return name.endswith(IGNORED_ENDINGS) or ".log." in name or is_compiled or disk.read_bytes(path, 4) in BINARIES
