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
    " site _site public release debug Release Debug .build .output .vercel .netlify reports pkg env apidocs"
    # The folders that the tools of other ecosystems keep for themselves.
    " .kotlin .cxx .externalNativeBuild .swiftpm .symlinks ephemeral xcuserdata SourcePackages .pub .fvm"
    " .elixir_ls .lexical .expert .fetch .rebar3 ebin cover _opam _esy dist-newstyle .cabal-sandbox .hie elm-stuff"
    " .spago .lake .bloop .metals .bsp .scala-build .cpcache .shadow-cljs .lsp zig-out nimcache .dub .shards"
    " .ccls .clangd _deps .deps .libs vcpkg_installed .conan .pio .xmake builddir .vs TestResults AppPackages"
    " Binaries Intermediate .godot .import .mono .pixi .direnv .devenv .pdm-build __pypackages__ .pyre .pytype"
    " .yardoc _yardoc .Rproj.user .quarto _book .vite-temp .nitro .vinxi .tanstack .react-router .nx .swc .rpt2"
    " .contentlayer .velite .open-next .sst .firebase .wireit .metro jspm_packages web_modules typechain"
    " typechain-types blob-report allure-results allure-report .terragrunt .phpunit blib"
    " unplugged .ruby-lsp".split()
)
# So is an ignored folder whose name ends in one of these words: `.jekyll-cache`, `web-build`, `DerivedDataCache`.
OUTPUT_WORDS = frozenset("cache caches build builds dist generated codegen compiled coverage venv".split())
# And one of these names, beside the file or folder that shows which tool it belongs to.
BESIDE = {
    "Library": ("ProjectSettings", "Assets"),  # Unity
    "Temp": ("ProjectSettings", "Assets"),
    "library": ("activate.R",),  # renv
    "Logs": ("ProjectSettings", "Assets"),
    "Carthage": ("Cartfile",),
    "artifacts": ("hardhat.config.js", "hardhat.config.ts", "foundry.toml", "Directory.Build.props"),
    "output": ("spago.yaml", "spago.dhall", "pelicanconf.py"),
    "doc": ("mix.exs", "rebar.config"),
    "_gen": ("../hugo.toml", "../hugo.yaml", "../config.toml"),
    "classes": ("build.xml", "deps.edn", "project.clj"),
    "packages": ("paket.dependencies", "packages.config"),
    "platforms": ("config.xml", "nativescript.config.ts"),
    "views": ("../../artisan",),  # Laravel's compiled ones, in storage/framework
    "staticfiles": ("manage.py",),
}
# Of those, the ones where people and running apps also keep things of their own.
MIXED = frozenset("tmp temp .tmp .temp env public reports cover ephemeral".split())
UPLOADS = frozenset("upload uploads uploaded user_uploads user-uploads attachments".split())
TOOL_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt")
IGNORED_ENDINGS = (
    *".log .map .so .dylib .dll .a .exe .wasm .jar .whl .tgz .min.js .min.css .d.ts .lcov .prof .pid .tmp".split(),
    *".cache .swp .test .out .orig .rej .lock -lock.json -lock.yaml coverage.xml junit.xml".split(),
    *".beam .hi .dyn_hi .dyn_o .cmi .cmo .cmx .rlib .rmeta .elc .gch .pch .gcda .gcno .profraw .pyd .nupkg".split(),
    *".aux .fls .fdb_latexmk .synctex.gz .blg .toc .g.dart .freezed.dart .pb.go _pb2.py _pb2_grpc.py".split(),
    *".flutter-plugins .flutter-plugins-dependencies compile_commands.json erl_crash.dump install-state.gz".split(),
)
BINARIES = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
HOME_CACHES = (
    ".cache .npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache .local/share/pnpm/store .gradle/caches"
    " .m2/repository .ivy2/cache .cargo/registry .cargo/git go/pkg .nuget/packages .composer/cache .node-gyp .ccache"
    " Library/Caches Library/Logs Library/pnpm/store .cocoapods/repos .swiftpm/cache .pub-cache/hosted"
    " .gradle/daemon .gradle/wrapper/dists .android/cache Library/org.swift.swiftpm/cache"
    " .pub-cache/git .hex/packages .cabal/packages .cabal/store .stack/pantry .stack/snapshots .opam/download-cache"
    " .conda/pkgs miniconda3/pkgs anaconda3/pkgs miniforge3/pkgs .conan2/p .sbt/boot .ivy2/jars .julia/compiled"
    " .rustup/downloads .rustup/tmp .gradle/native .android/build-cache .konan/dependencies .platformio/packages"
    " .terraform.d/plugin-cache .local/share/NuGet .local/share/virtualenvs .electron-gyp .cpanm/work .dartServer"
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
TOOL_CACHES = frozenset(("cache", "caches", "logs", "log", ".tmp"))  # in a tool's hidden folder, or one folder down
# What a running program leaves behind. A lock that holds more than a process id is a list of dependencies.
LOCK_ENDINGS = (".pid", ".lock", ".lck", ".sock", ".socket", "/lock", "-lock", "/lockfile", "/pid", "/.parentlock")
BROWSER_LOCKS = ("SingletonLock", "SingletonSocket", "SingletonCookie")
MAX_LOCK_BYTES = 256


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
    if root in ("/", workspace.home) and _is_left_by_a_tool(workspace, path):
        return True
    configured = workspace.config(repository.root if repository else "").strings("guard.regenerable_paths")
    return any(fits(pattern, path, name, workspace.home) for pattern in configured)


def _is_left_by_a_tool(workspace: Workspace, path: str) -> bool:
    """Whether a path outside any project is a pid, lock or log file, or in a tool's own cache or logs."""
    if workspace.in_project(path) or workspace.is_scratch(path):
        return False
    if disk.below(path, workspace.home) and _is_tool_cache(disk.relative(path, workspace.home)):
        return True
    name = disk.name(path)
    if name.startswith(".zcompdump"):  # zsh's cache of completions
        return True
    if path.lower().endswith(LOCK_ENDINGS) or name in BROWSER_LOCKS or name.startswith(".~lock."):
        return disk.kind(path) != disk.FOLDER and disk.size(path) <= MAX_LOCK_BYTES
    is_log = name == "nohup.out" or name.replace(".gz", "").rstrip("0123456789.-").endswith((".log", ".log.old"))
    return is_log and disk.kind(path) == disk.FILE


def _is_tool_cache(name: str) -> bool:
    """Whether `name`, which is relative to the home folder, is at or in a folder such as `.tool/cache`."""
    for shared in (".config/", ".local/share/", ".local/state/", "Library/Application Support/"):
        if name.startswith(shared):
            name = "." + name[len(shared) :]
    tool, *below = name.lower().split("/")
    return tool.startswith(".") and tool not in (".harness", ".trash") and not TOOL_CACHES.isdisjoint(below[:2])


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
        pattern, names = disk.from_home(pattern, home), [path]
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
    if ignored and (_is_known_output(path, name) or _last_word(name) in OUTPUT_WORDS):
        return True
    return _is_marked_by_a_tool(path)


def _is_known_output(path: str, name: str) -> bool:
    if name in USUALLY or name in IF_IGNORED or name.startswith(("build-", "dist-", "cmake-build", "bazel-")):
        return True
    return any(disk.kind(f"{disk.parent(path)}/{sign}") for sign in BESIDE.get(name, ()))


def _last_word(name: str) -> str:
    """The last word of a name such as `.rollup.cache`, `__generated__` or `ShaderCache`, in lower case."""
    spaced = "".join([" " + sign if sign.isupper() else sign if sign.isalpha() else " " for sign in name])
    return "".join(spaced.lower().split()[-1:])


def _is_marked_by_a_tool(folder: str) -> bool:
    return any(disk.kind(f"{folder}/{marker}") for marker in TOOL_MARKERS)


def is_mixed(folder: str) -> bool:
    """Whether an output folder may also hold what nothing brings back."""
    name = disk.name(folder)
    is_guess = _last_word(name) in OUTPUT_WORDS and name not in ALWAYS and not _is_known_output(folder, name)
    return (name in MIXED or is_guess) and not _is_marked_by_a_tool(folder)


def is_upload(path: str, folder: str) -> bool:
    """Whether `path` is in a folder of uploads below `folder`."""
    return not UPLOADS.isdisjoint(disk.relative(path, folder).lower().split("/")[:-1])


def _is_output_file(path: str, name: str) -> bool:
    stem, _, ending = path.rpartition(".")
    sources = (".ts", ".tsx", ".scss") if ending in ("js", "cjs", "mjs", "css") else ()
    is_compiled = any(disk.kind(stem + source) for source in sources)
    return name.endswith(IGNORED_ENDINGS) or ".log." in name or is_compiled or is_binary_program(path)


def is_binary_program(path: str) -> bool:
    return disk.read_bytes(path, 4) in BINARIES
