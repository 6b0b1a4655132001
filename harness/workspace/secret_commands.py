"""Whether a command may have shown a secret, so that its output must not be stored."""

from __future__ import annotations

from harness.base import disk
from harness.text.command_text import PUNCTUATION
from harness.workspace import Workspace, once
from harness.workspace.secrets import DIRENV_FILE, is_secret, is_secret_name

PLAIN_ENDINGS = ("", "txt", "json", "yaml", "yml", "toml", "ini", "conf")
ENVIRONMENT_READERS = frozenset(("printenv", "environ", "secret", "secrets", "vault", "credential", "keyring"))


def reads_secret(workspace: Workspace, command: str) -> bool:
    """Whether a word names a secret or prints the environment, also in an inline script: a wrong yes costs little."""
    words = list(dict.fromkeys(command.translate(PUNCTUATION).split()))[:500]
    if any(_names_secret(workspace, workspace.cwd, word) for word in words):
        return True
    return any(form in command + ";" for form in ("env |", "env|", "env;", "env &&"))


@once
def _names_secret(workspace: Workspace, folder: str, word: str) -> bool:
    if word in ENVIRONMENT_READERS or (word[0] == "$" and is_secret_name(word)):
        return True
    is_file = "." in word or (len(word) < 256 and disk.kind(workspace.expand(word, folder)))
    return bool(is_file) and names_secret_file(workspace, folder, word)


@once
def names_secret_file(workspace: Workspace, folder: str, word: str) -> bool:
    """Whether a word of a command is the path of a secret file, which need not exist yet."""
    if len(word) >= 256 or "\0" in word or "\n" in word:
        return False
    path = word.replace('"', "").replace("'", "").replace("${HOME}", "~").replace("$HOME", "~")
    return is_secret(workspace, workspace.expand(path, folder))


def is_named_like_a_secret(path: str) -> bool:
    """Whether text for this file is better not stored, though the guard would let it be read: `api_token.txt`."""
    folder, _, name = path.lower().rpartition("/")
    stem, _, ending = name.lstrip(".").partition(".")
    if name == DIRENV_FILE or name.endswith(".tfvars"):
        return True
    is_file = (folder or ending or name[:1] == ".") and " " not in path and ending in PLAIN_ENDINGS
    return bool(is_file) and (disk.name(folder) in ("secrets", ".secrets") or is_secret_name(stem))
