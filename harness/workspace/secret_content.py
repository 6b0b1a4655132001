"""What a file holds, where its name alone would misjudge it."""

from __future__ import annotations

import posix

from harness.base import disk
from harness.text.words import runs_of
from harness.workspace.secrets import PLAIN_SETTINGS, is_configured_secret, is_env_file, is_secret_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

MAX_BYTES = 1 << 16
EXAMPLES = (".env.example", ".env.sample", ".env.template", ".env.dist")
SWITCHES = ("true", "false", "yes", "no", "on", "off", "0", "1", "")
# The last words of names whose value may be any plain word or path.
TAKE_A_WORD = PLAIN_SETTINGS | frozenset(
    "NAME TITLE DIR PATH ROOT FILE FOLDER VERSION LANG LANGUAGE TIMEZONE FORMAT DRIVER CONNECTION DATABASE DB PREFIX"
    " DOMAIN BUCKET MODEL PROVIDER BACKEND THEME STAGE PROFILE APP MODULE CHANNEL TIMEOUT BROWSER LOG OPTIONS"
    " TAG IMAGE SITE PYTHONPATH PLATFORM TARGET SCHEMA DIALECT ENGINE ADAPTER CHARSET ENCODING CURRENCY QUEUE TYPE"
    " MAILER DISK PROTOCOL SCHEME NAMESPACE".split()
)
# The last words of names whose value is an amount, whatever it is an amount of: `TOKEN_EXPIRY`, `SALT_ROUNDS`.
TAKE_AN_AMOUNT = frozenset(
    "SIZE LIMIT LENGTH COUNT BYTES ROUNDS RETRIES ATTEMPTS TTL TIMEOUT INTERVAL DELAY AGE LIFETIME DURATION EXPIRY"
    " EXPIRES EXPIRATION MS SECONDS MINUTES HOURS DAYS".split()
)
UNITS = ("", "ms", "s", "m", "h", "d", "w", "y", "b", "k", "kb", "mb", "g", "gb")
LONGEST_AMOUNT = 10  # digits
# Words that `is_secret_name` lets by, and that still keep a name from being plainly harmless.
DOUBTFUL_WORDS = frozenset("AUTH PW PWD PIN SALT PRIVATE CERT WEBHOOK HOOK SEED CODE OTP LICENSE MNEMONIC".split())
SHORTEST_TOKEN = 16
SEPARATORS = str.maketrans("-_./:", "     ")
# Settings files that hold a login only if they have one of these words. Else a keychain or a helper has it.
LOGIN_WORDS = {
    "/.docker/config.json": ('"auth"', "token", "password", "@"),
    "/.config/gh/hosts.yml": ("token",),
    "/.npmrc": ("_auth", "_password", "@", "key"),
}


def holds_no_secret(workspace: Workspace, path: str) -> bool:
    """Whether a file that is named like a secret one plainly holds none, as it is on the disk now."""
    if not _is_judged_by_content(workspace, path):
        return False
    text = disk.read_text(path)
    if is_env_file(path):
        return not secret_lines(path, text)
    words = next((words for ending, words in LOGIN_WORDS.items() if path.endswith(ending)), None)
    is_settings = ":" in text or "=" in text
    return words is not None and is_settings and not any(word in text.lower() for word in words)


def keeps_its_secrets(workspace: Workspace, path: str, new_text: str) -> bool:
    """Whether an env file would still have every line that may hold a secret."""
    if not is_env_file(path) or not _is_judged_by_content(workspace, path):
        return False
    return set(secret_lines(path, disk.read_text(path))) <= {line.strip() for line in new_text.splitlines()}


def _is_judged_by_content(workspace: Workspace, path: str) -> bool:
    is_readable = disk.kind(path) == disk.FILE and disk.size(path) <= MAX_BYTES and posix.access(path, posix.R_OK)
    return is_readable and not is_configured_secret(workspace, path)


def secret_lines(path: str, text: str) -> list[str]:
    """The lines of an env file that are neither plainly harmless nor as its example has them."""
    examples = [disk.read_text(f"{disk.parent(path)}/{name}", MAX_BYTES) for name in EXAMPLES]
    public = {line.strip() for example in examples for line in example.splitlines()}
    lines = [line.strip() for line in text.splitlines()]
    return [line for line in lines if line not in public and not _is_harmless_line(line)]


def env_setting(line: str) -> tuple[str, str, str]:
    """The name and value that a line of an env file sets, and the comment after them. All empty if it sets nothing."""
    left, equals, text = line.partition("=")
    *before, name = left.split() or [""]
    if not equals or before not in ([], ["export"]) or not name.replace(".", "_").replace("-", "_").isidentifier():
        return "", "", ""
    quote, rest = text.lstrip()[:1], text.lstrip()[1:]
    if quote in ("'", '"'):
        value, is_closed, after = rest.partition(quote)
        if is_closed and after.lstrip()[:1] in ("", "#"):
            return name, value, after
    value, mark, comment = text.partition(" #")
    return name, value.strip().strip("\"'"), mark + comment


def _is_harmless_line(line: str) -> bool:
    if "\0" in line:
        return False
    if "=" not in line:
        return not line or (line.startswith("#") and _is_plain_remark(line))
    name, value, remark = env_setting(line.lstrip("# "))
    return name.isidentifier() and _is_plain_remark(remark) and _is_harmless_setting(name.upper(), value)


def _is_plain_remark(text: str) -> bool:
    return not _has_token(text) and "@" not in text and not (":" in text and is_secret_name(text))


def _is_harmless_setting(name: str, value: str) -> bool:
    words = name.replace("EXPIRES_IN", "EXPIRES").split("_")
    if value.lower() in SWITCHES or (words[-1] in TAKE_AN_AMOUNT and _is_amount(value)):
        return True
    if (is_secret_name(name) and name != "DATABASE_URL") or not DOUBTFUL_WORDS.isdisjoint(words):
        return False
    return _fits_its_name(words, value) or _is_plain_value(words[-1], value)


def _fits_its_name(words: list[str], value: str) -> bool:
    """Whether a bound, a model or an account is just that. A service's user name may well be a key."""
    if "MAX" in words or "MIN" in words:
        return _is_amount(value)
    if "MODEL" in words[-2:]:
        return all(map(_is_part_of_a_model_name, value.translate(SEPARATORS).split()))
    is_word = value.translate(SEPARATORS).replace(" ", "").rstrip("0123456789").isalpha() and value.islower()
    return words[-1] in ("USER", "USERNAME") and is_word and len(value) < SHORTEST_TOKEN and ":" not in value


def _is_part_of_a_model_name(part: str) -> bool:
    """Whether it is a word, a date, or a size or version such as `70b`."""
    is_word = part.isalpha() and part[1:].islower() and len(part) < SHORTEST_TOKEN
    return is_word or (part.isdecimal() and len(part) <= len("20250131")) or (part.isalnum() and len(part) <= 3)


def _is_amount(value: str) -> bool:
    unit = value.lstrip("0123456789._")
    return 0 < len(value) - len(unit) <= LONGEST_AMOUNT and unit.lower() in UNITS


def _is_plain_value(last_word: str, value: str) -> bool:
    if _has_token(value) or any(sign in value for sign in "@?;$`"):
        return False
    if "://" in value or value.startswith(("localhost", "127.0.0.1", "./", "file:")):
        return "=" not in value
    return last_word in TAKE_A_WORD or (value.replace(".", "").isdecimal() and len(value) <= 5)


def _has_token(text: str) -> bool:
    """Whether it has a long run of letters and digits, as a key does and a word does not."""
    runs = runs_of(text.replace("-", ""))
    return any(len(run) >= SHORTEST_TOKEN and not (run.isalpha() and run[1:].islower()) for run in runs)


def is_git_config_with_login(path: str) -> bool:
    return any(map(has_login, disk.read_text(path).splitlines()))


def has_login(line: str) -> bool:
    """Whether a setting of git's holds a password or a token: in a URL, or as a header."""
    if "authorization:" in line.lower() and "extraheader" in line.lower():
        return True
    login = line.partition("://")[2].partition("/")[0].rpartition("@")[0]
    user, _, password = login.partition(":")
    is_token = user.startswith(("ghp_", "github_pat_", "glpat-")) or _has_token(user)
    return is_token or password[:1] not in ("", "$")
