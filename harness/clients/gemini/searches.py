"""Gemini CLI's tools that show text from many files, each as the input of a common search."""

from __future__ import annotations

from harness.base import disk
from harness.clients.gemini.paths import meant
from harness.clients.tools import literal_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.model import Payload

EVERY_FILE = "*"  # a glob overrules the ignore files


def grep(given: Payload, cwd: str) -> Payload:
    """For `grep_search`, which ignores case unless told otherwise."""
    pattern, glob = given.get("pattern"), given.get("include_pattern") or given.get("include")
    if given.get("fixed_strings") and isinstance(pattern, str):
        pattern = literal_pattern(pattern)
    return {
        "pattern": pattern,
        "path": meant(given.get("dir_path"), cwd),
        "glob": _one_word(str(glob or (EVERY_FILE if given.get("no_ignore") else ""))),
        "-i": not given.get("case_sensitive"),
        "output_mode": "files_with_matches" if given.get("names_only") is True else "content",
    }


def reading(given: Payload, cwd: str) -> Payload:
    """For `read_many_files`: a search for any line, in the places and names that its patterns spell out."""
    from harness.base.path_globs import split_glob

    include = given.get("include")
    paths, globs = [], []
    for pattern in map(str, include if isinstance(include, list) else [include or ""]):
        folder, glob = split_glob(pattern)
        paths.append(folder or ".")
        if glob:
            globs.append(_one_word(glob.rpartition("/")[2]) or EVERY_FILE)
        elif disk.kind(disk.join(cwd, pattern), follow=True) == disk.FOLDER:
            globs.append(EVERY_FILE)
    return {"pattern": ".", "paths": paths, "glob": " ".join(globs), "output_mode": "content"}


def _one_word(glob: str) -> str:
    """The glob with no space, at which the common search would split it."""
    return glob.replace(" ", "?")
