"""What the guard expects of `find` is what bfs and GNU's find do, in a tree that the test makes."""

import shlex
import shutil
import subprocess
from random import Random

import pytest

from support.effects import effects

FILES = ["a/x.md", "a/y.txt", "a/b/x.md", "a/b/c/z.MD", "a/.h/x.md", "a/.dot", "d/x.md", "d/b/y.txt"]
TESTS = ["-name *.md", "-iname *.md", "-name b", "-path a/b*", "-type f", "-type d", "-true", "-false", "-prune"]
TESTS += ["-regex .*b", r"-iregex .*\.\(md\)"]
BFS_TESTS = ["-depth 1", "-depth +1", "-depth -3", "-hidden"]
NOT_MODELLED = ["-mmin -60", "-mtime +1", "-size +1", "-regex .+d", "-readable", "-exec false ;", "-newermt 2001-01-01"]
NOT_MODELLED += [r"-regex .*\.\(md\|dot\)"]
SETTINGS = ["", "", "-maxdepth 2", "-mindepth 2", "-depth", "-xdev"]
BFS_SETTINGS = ["-d", "-s -x", "-X", "-S dfs", "-O2", "-nohidden", "-exclude -name b", "-nocolor", "-unique"]


def expression(random, tests, depth=0):
    if depth > 2 or random.random() < 0.3:
        return random.choice(tests)
    shape = random.choice(["{} {}", "{} -a {}", "( {} -o {} )", "! ( {} ) {}", "( {} , {} )", "{} -or {}"])
    return shape.format(expression(random, tests, depth + 1), expression(random, tests, depth + 1))


def line(random, program, tests):
    if program != "bfs":
        return f"a d {random.choice(SETTINGS)} {expression(random, tests)} -print"
    order = random.choice(["a d {} {} {}", "{} a {} d {}", "-f a {} {} {} d"])
    action = random.choice(["-print", "-delete", "-rm"])
    return order.format(random.choice(SETTINGS + BFS_SETTINGS), expression(random, tests + BFS_TESTS), action)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize("program", ["bfs", "find"])
def test_same_files_as_the_real_program(fresh, program, exact):
    if not shutil.which("bfs"):
        pytest.skip("bfs is not installed")
    random, root = Random(17), fresh.path("tmp")
    for _ in range(120):
        fresh.write("tmp", {name: "text" for name in FILES if not (root / name).exists()})
        args = line(random, program, TESTS if exact else TESTS + NOT_MODELLED).split()
        found = effects(fresh, f"find {shlex.join(args)} | xargs touch", "tmp")
        paths = [effect.path for effect in found if effect.kind in ("write", "delete")]
        folders = tuple(effect.path + "/" for effect in found if effect.kind == "delete")
        expected = {name for name in FILES if str(root / name) in paths or str(root / name).startswith(folders)}
        ran = subprocess.run([program, *args], cwd=root, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        real = {name for name in FILES if name in ran.stdout.split() or not (root / name).exists()}
        assert real <= expected, " ".join(args)
        if exact and "," not in args and not any(effect.kind == "delete" and effect.by == "find" for effect in found):
            assert real == expected, " ".join(args)


@pytest.mark.parametrize(
    "shape",
    [
        "find {} -depth 1 -delete",
        "find -d {} -delete",
        "find -dsx {} -type f -rm",
        "find -f {} -delete",
        "find -Ef {} -delete",
        "find -delete {}",
        "find /tmp/gone -name '*.*' {} -delete",
        "find -j4 -O3 -S dfs -D stat {} -delete",
        "find {} -sparse -delete",
        "find {} -from-the-future -delete",
        "find {} -from-the-future 3 -delete",
        "find {} -type f $more -delete",
        "find {} -mtime -1 -o -delete",
        "find {} -mtime +1 -prune -o -type f -exec rm {{}} +",
        "find {} -type d -prune -o -delete",
        "find {} -exec grep -q keep {{}} ';' -o -delete",
        "find {} -name '*.*' -print , -delete",
        "find {} /tmp/run-$id -name '*.*' -delete",
        "printf '{}\\0' | find -files0-from - -delete",
        "ln -s $PWD/{} /tmp/link; find -H /tmp/link -delete",
        "mkdir /tmp/up; ln -s $PWD/{} /tmp/up/link; find -L /tmp/up -type f -delete",
        "bfs {} -nohidden -rm",
        "find -E {} -regex '.*[.](md|js)' -delete",
        "fd --changed-within 2d . {} -x rm",
        "fd -t x . {} -X rm",
        "fd -p '{}/' -x rm",
        "fd --search-path {} -x rm",
        "fd . {} -x rm -r {{//}}",
    ],
)
def test_an_only_copy_is_seen_and_build_output_passes(box, shape):
    assert "drafts/idea.md" in box.bash(shape.format("drafts"), "dirty").message
    assert box.verdict(shape.format("dist"), "dirty") == "pass"


@pytest.mark.parametrize(
    "command",
    [
        "find drafts -depth 2 -delete",
        "find drafts -name -delete",
        "find drafts -hidden -rm",
        "find -E . -type f -regex '.*[.](pyc|log)' -delete",
        "find drafts dist -exclude -name drafts -type f -delete",
        "find . -name drafts -prune -o -name 'idea.*' -exec rm {} +",
    ],
)
def test_what_the_expression_spares_is_no_loss(box, command):
    assert box.verdict(command, "dirty") == "pass"


@pytest.mark.parametrize(
    "command",
    [
        r"find dist -exec rm -rf ~ {} \;",
        r"find dist -execdir rm -rf {} ~ \;",
        "find dist -exec rm -rf / {} +",
        r"find dist -name '*' -exec rm -rf ~ {} \;",
    ],
)
def test_what_rm_is_given_beside_the_found_files_is_judged_too(box, command):
    assert box.verdict(command, "dirty") == "deny"
