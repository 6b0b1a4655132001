"""What macOS lacks: a bash after 3.2, GNU's flags, Linux's own system calls, and roomy FIFOs."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from harness.base import disk
from harness.hooks.helper import slots
from support import KIT
from support.launcher import Session

# Each pattern, with a line that it must catch.
NOT_ON_MACOS = {
    r"\b(declare|local|typeset) +-\w*[Anlug]": "local -A seen",
    r"\b(mapfile|readarray|coproc|compopt)\b": "mapfile -t lines",
    r"\$\{\w+(\[.*?\])?(\^|,|@[A-Za-z])": "echo ${name,,}",
    r"\$\{\w+(\[-\d|:\d*: *-\d)": "echo ${list[-1]}",
    r"&>>|\|&|;;?&|\{\w+\}[<>]": "exec {fd}<file",
    r"\{\w+\.\.\w+\.\.\d+\}|\{0\d+\.\.": "echo {1..9..2}",
    r"\[\[? +(! +)?-[vR] ": "[[ -v name ]]",
    r"\bread\b[^;|&]* -(\w*[Ni]\b|t *(\d*\.\d|0\b))": "read -r -t 0.5 line",
    r"\bwait +-[nfp]|%\(.*\)T|\$'[^']*\\[uU]": "wait -n",
    r"\b(globstar|lastpipe|inherit_errexit|BASHPID|EPOCHSECONDS|EPOCHREALTIME|SRANDOM)\b": "echo $BASHPID",
    r"=~ +[\"']": '[[ $a =~ "b+" ]]',
    r"(^|[ ;])(source|\.) +<\(": "source <(tool)",
    r"^\s*(\[\[[^]]*\]\]|\(\(.*\)\))\s*$": "  [[ $a == b ]]",  # `set -e` lets this fail unnoticed
    r"\$\{[@*]\}": 'tool "${@}"',  # with no arguments, an error under `set -u`
    r"\$\{\w+/(\\.|[^/}])*/[^}]*[\"'\\~]": 'echo "${name/a/"b"}"',  # the quotes stay in the result
    r"\bexec +[\"$/a-z][^;&|)]* \d?>": 'exec "$tool" 2>&1 >&3',  # the program inherits copies of the old streams
    r"<<< *\$[^']": "read -r line <<<$text",  # it is split into words
    r"\bprintf +-v +\S*\[": 'printf -v "list[0]" a',
    r"\bsed +(-\w+ +)*-\w*[irz]|\bgrep +(-\w+ +)*-\w*P|\breadlink +-[fem]|\b(stat +-c|date +-d)": "sed -i s/a/b/ f",
    r"\b(cp|mv|ln) +-\w*[Tt]\b|\bxargs +-\w*[rd]|\bhead +-[nc] *-\d|\bfind\b.* -(printf|regextype)": "xargs -r rm",
    r"\b(cp|mv|rm|ln|ls|mkdir|mktemp|sed|cat|head|tail|wc|chmod|touch|env) +--\w": "mkdir --parents a",
    r"(^|[;|&(]) *(timeout|realpath|tac|nproc|flock|setsid|sha256sum|md5sum) |/proc/": "timeout 5 tool",
}
# Bash 3.2 finds the end of `$(...)` and `<(...)` by counting, not by parsing, and expands braces before it runs them.
BRACES = r"(?<!\$)\{[^\s{}]*(,|\.\.)[^\s{}]*\}"
NOT_IN_SUBSTITUTIONS = {
    r"(?s)\bcase\s.*\sin\s": "x=$(\n  case a in a) echo 1 ;; esac\n); echo $x",
    r"\s#": 'echo "$(echo 1 # it\'s one\n)"',
    r"(?<!<)<<(?!<)": "x=$(cat <<E\nit's\nE\n); echo $x",
    rf"(?s)^[<>]\(.*{BRACES}": "cat < <(echo $(echo a) {1..3})",
    rf'"[^"]*{BRACES}': 'echo "$(echo "{a,b}")"',
}
LINUX_ONLY = re.compile(
    r"\b(os|posix|select|signal|fcntl|resource|time)\.(pipe2|fdatasync|sched_\w+|\w+xattr|posix_fa\w+|memfd_create"
    r"|pidfd_\w+|eventfd|splice|copy_file_range|waitid|[gs]etres[ug]id|getrandom|O_(PATH|TMPFILE|NOATIME|DIRECT)"
    r"|e?poll|sigtimedwait|sigwaitinfo|F_[GS]ETPIPE_SZ|prlimit|CLOCK_BOOTTIME)\b"
)
PLACES = ("*.sh", ".ci/run", "bin/*", "hooks/*sh", "skills/*/scripts/*.sh", "tests/*.sh", "tests/scripts/*")


@pytest.mark.parametrize(("pattern", "example"), NOT_ON_MACOS.items())
def test_the_scripts_keep_to_bash_3_2_and_bsd_tools(pattern, example):
    assert re.search(pattern, example)
    found = [
        f"{script.name}: {line}"
        for place in PLACES
        for script in KIT.glob(place)
        for line in script.read_text("utf-8").splitlines()
        if re.search(pattern, f" {line}".partition(" # ")[0]) and "read -r -N 1000000" not in line  # bash 5's branch
    ]
    assert found == []


def substitutions(script):
    """The text of each `$(...)`, `<(...)` and `>(...)`, up to the first bracket outside quotes that closes it."""
    code = re.sub(r"(?m)(^|(?<=\s))# .*", "#", script)
    for opening in re.finditer(r"[$<>]\((?!\()", code):
        depth = 0
        for token in re.finditer(r"""(?s)\\.|'[^']*'|"(\\.|[^"\\])*"|[()]|\Z""", code[opening.start() :]):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if depth == 0 or not token[0]:
                yield token.string[: token.end()]
                break


@pytest.mark.parametrize(("pattern", "example"), NOT_IN_SUBSTITUTIONS.items())
def test_substitutions_hold_nothing_that_bash_3_2_misreads(pattern, example):
    def misread(script):
        return [text for text in substitutions(script) if re.search(pattern, text)]

    assert misread(example)
    assert not misread('x=$(type -p a{1,2} "${b}" <<<"$#") # one\ncase $x in a) cat <({ echo a; }) <<E ;; esac')
    found = {script.name: misread(script.read_text("utf-8")) for place in PLACES for script in KIT.glob(place)}
    assert {name: texts for name, texts in found.items() if texts} == {}


def test_the_scripts_that_users_run_expand_no_array():
    """Before bash 4.4, an empty one is an error under `set -u`."""
    scripts = [script for place in PLACES if not place.startswith("tests") for script in KIT.glob(place)]
    assert [script.name for script in scripts if re.search(r"\$\{\w+\[[@*]\]\}", script.read_text("utf-8"))] == []


def test_python_calls_nothing_that_only_linux_has():
    assert [path.name for path in KIT.glob("harness/**/*.py") if LINUX_ONLY.search(path.read_text("utf-8"))] == []


def test_the_launcher_as_it_runs_before_bash_5(installed):
    launcher = installed.home / ".claude/hooks/harness.sh"
    text = launcher.read_text()
    assert "BASH_VERSINFO[0] >= 5" in text
    launcher.write_text(text.replace("BASH_VERSINFO[0] >= 5", "0"))
    session = Session(installed)
    first_read = 4096 - len(session.data(": ''; touch 家"))
    try:
        session.start()
        for size in (0, first_read - 1, first_read, first_read + 1, 7000, 100_000):
            command = f": '{'家' * (size // 3)}{' ' * (size % 3)}'; touch 家"
            reply = session.warm_only(command)
            assert reply[0] == 2 and "create 家 in" in reply[1]
            assert reply == session.call(command, HARNESS_WARM="0")
        assert "create 家 in" in session.call(f": {'x' * 1_000_000}; touch 家")[1]  # read, then handed to the cold path
    finally:
        session.end()


def test_a_reply_larger_than_a_fifo_arrives_whole():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(disk.read_all, reader)
        try:
            assert slots.Slot.send(SimpleNamespace(replies=writer), b"x" * 300_000)
        finally:
            os.close(writer)
    os.close(reader)
    assert len(received.result()) == 300_000


def test_a_project_reached_through_a_link(fresh):
    """As /tmp and /var lead into /private."""
    link = fresh.root / "var"
    link.symlink_to(fresh.home)
    assert fresh.verdict("touch src/new.py", link / "code/main") == "deny"
    assert fresh.verdict("touch src/new.py", link / "code/feature") == "pass"
    assert fresh.verdict("rm -rf dist", link / "code/feature") == "pass"


def test_no_skill_puts_what_was_typed_into_shell():
    for skill in KIT.glob("skills/*/SKILL.md"):
        code = re.findall(r"```.*?```|`[^`]*`", skill.read_text("utf-8"), re.S)
        assert not re.search(r"\$(ARGUMENTS|\d)", "".join(code)), skill
