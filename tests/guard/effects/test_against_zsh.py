"""What we say zsh will do, against what real zsh then does.

The commands really run, so every path in them is relative and stays inside the test's own folder.
"""

import os
import random
import shlex
import shutil
import subprocess

import pytest

from harness.guard.effects import command_effects
from harness.guard.effects.model import Run
from harness.workspace import Workspace
from support.scenes import Scene, disagreement

pytestmark = pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")

ACTIONS = [
    *("a=({old} {old}); rm $a", "a=({old} {old}); rm $a[1]", "a=({old} {old} {old}); rm ${{a[2,-1]}}"),
    *("a=({olds}); rm $a[-1]", "a=({old}); a+={old}; rm $a", "a=({new} {new}); touch ${{^a}}.md"),
    *("x={old}; rm $x", "x={old}; mv $x $x:r.md", "x={dir}/sub; rm -r $x:h", "x=a/{new}.md; touch ${{x:t:r}}"),
    *("x={plain},{plain}; rm ${{(s:,:)x}}", "x='{plain} {plain}'; rm $=x", "x={plain}; x+='*'; rm $~x"),
    *(
        'rm ${{(f)"$(print -l {plain} {plain})"}}',
        "print -l {plain} {plain} | xargs rm",
        "echo {plain} | read x; rm $x",
    ),
    *("for f ({olds}) rm $f", "for f g ({old} {new}) mv $f $g", "foreach f ({news})\ntouch $f\nend"),
    *("() {{ cp $1 $2 }} {old} {new}", "make_it() {{ touch $@ }}; make_it {news}", "{{rm {old}}}"),
    *("echo x >!{new}", "echo x >>! {old}", "echo x &>| {new}", "echo x > {new} > {new}", "noglob touch {new}"),
    *("rm {dir}/**/*(.)", "rm -f {dir}/*(/N) {old}", "rm {dir}/(n|m)<1->_.txt", "=rm {old}"),
    *("setopt extendedglob; rm {dir}/^*.log; unsetopt extendedglob", "zmodload zsh/files; zf_rm {old}"),
    *("autoload zmv; zmv '({plain})' '$1.md'", "autoload zmv; zmv -W '{plain}*' 'moved_{plain}*'"),
]
WRAPPERS = [
    *("{ %s }", "true && {%s }", "{ if [[ -d . ]] { %s }; }", "if [[ -f . ]] { : } else { %s }", "for once (1) { %s }"),
    *("repeat 1 { %s }", "() { %s }", "{ : } always { %s }", "case a { a) %s ;; }", ": | { %s }", "out=$({ %s })"),
]


class ZshScene(Scene):
    actions = ACTIONS
    shell = "zsh"

    def wrapped(self, text):
        return self.random.choice(WRAPPERS) % text


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_generated_commands(tmp_path, first):
    for seed in range(first, first + 100):
        command, missed, spurious = disagreement(seed, tmp_path.resolve() / str(seed), ZshScene)
        assert (missed, spurious) == ([], []), f"seed {seed}:\n{command}"


VARIABLES = "a=(one 'two words' d/e.f.g one); s='p/q r,s.t'; e=(); z=; n=2; set -- x 'y z'; "
SUBJECTS = ["a", "s", "e", "z", "a[@]", "a[2]", "a[-2]", "a[2,3]", "a[n]", "a[$n,-1]", "a[9]", "s[3,5]", "@", "2"]
FLAGS = ["", "", "", "", "=", "^", "(@)", "(s:,:)", "(@s:/:)", "(j:+:)", "(U)", "(u)", "(O)", "(f)", "(F)"]
OPERATORS = ["", "", "", ":h", ":t", ":r", ":e", ":t:r", ":u", ":s/o/0/", ":gs/o/0/", "%.*", "#*/", "/o/0", ":-no"]
OPERATORS += [":#one", ":#*o*", ":1", ":1:2"]


def generated_word(chance):
    subject, operator = chance.choice(SUBJECTS), chance.choice(OPERATORS)
    word = "${" + chance.choice(FLAGS) + subject + operator + "}"
    word = chance.choice(
        [word, word, word, "${" + word + chance.choice(OPERATORS) + "}", f"${subject}:t", f"${subject}"]
    )
    return chance.choice(["%s", "%s", '"%s"', "L%s-R"]) % word


def both_readings(command, folder):
    """The arguments of `echo`, without the empty ones: ours, and those of real zsh."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C"}
    found = command_effects("zsh -c " + shlex.quote(command), Workspace(str(folder), env))
    (ours,) = (effect.args for effect in found if isinstance(effect, Run) and effect.program == "echo")
    script = 'echo() { print -rN -- "$@" }; ' + command
    real = subprocess.check_output(["zsh", "-fc", script], cwd=folder, env=env, text=True)
    return list(filter(None, ours)), list(filter(None, real.split("\0")))


def test_generated_parameters(tmp_path):
    chance = random.Random(0)
    words = [generated_word(chance) for _ in range(600)]
    readings = {word: both_readings(f"{VARIABLES} echo {word}", tmp_path) for word in words}
    assert {word: pair for word, pair in readings.items() if pair[0] != pair[1]} == {}


@pytest.mark.parametrize(
    "pattern",
    """
    *(.) *(/) *(^/) *(D.) *(@) **/*(.) **/*.md(D) *(.[1]) *([2,-1]) *.md(:r) x*(N) (a|b)*.md a<1-9>.md a<->.md a<10->.md
    ^*.md *~a* **/*~sub/* sub/^c* *.(md|txt) (#i)A1* a1#.md a[0-9]##.md *(#q.) ^(sub|a*) */ 'a'*(N.) sub(/)
    """.split(),
)
def test_wildcards(tmp_path, pattern):
    for name in ("a1.md", "a12.md", "b.md", "b.txt", ".hidden", "sub/c.md", "sub/d.txt", "sub/.deep/e.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to("b.md")
    ours, real = both_readings(f"setopt extendedglob; echo {pattern}", tmp_path.resolve())
    assert ours == real
