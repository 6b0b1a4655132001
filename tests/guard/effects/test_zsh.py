"""Where bash and zsh read a line differently, the stricter reading counts. In `dirty`, drafts/ is an only copy."""

import pytest

from harness.guard.effects.interpreter import Interpreter
from harness.workspace import Workspace
from support.effects import effects


def lines(text):
    return [line.strip().replace("⏎", "\n") for line in text.strip().split("\n")]


# DIR is drafts, which must stop the call, and then dist, which must not.
DELETES = """
    dirs=(build DIR); rm -rf $dirs
    dirs=(build DIR); for d in $dirs; do rm -rf $d; done
    d=(DIR build); rm -rf ${d[1]}
    d=(DIR build); rm -rf "$d[1]"
    d=(build DIR); rm -rf $d[-1]
    d=(build DIR); rm -rf ${d[-1]}
    d=(build build DIR); rm -rf $d[2,-1]
    d=(build DIR); rm -rf ${d[@]:1}
    d=(build DIR); for i in {1..$#d}; do rm -rf $d[$i]; done
    d=(build DIR); i=0; while next; do rm -rf ${d[$i]}; i=$((i+1)); done
    d=(build); d+=DIR; rm -rf $d
    d=(build build); d[1]=DIR; rm -rf $d[1]
    d=(build DIR); rm -rf ./${^d}/
    d=(build DIR notes.txt); rm -rf ${d:#*.txt}
    d=(build DIR src); keep=(src); rm -rf ${d:|keep}
    d=(build); i=1; d[$i]=DIR; rm -rf ${d[@]}
    d=(build DIR); rm -rf $d[$#d]
    typeset -A m; m=(src build docs DIR); rm -rf $m[docs]
    typeset -A m; m=(src build docs DIR); for k v in ${(kv)m}; do rm -rf $v; done
    declare -A m=([a]=build [b]=DIR); rm -rf "${m[b]}"
    set -A d build DIR; rm -rf $d
    typeset -a d=(build DIR); rm -rf $d
    x="build DIR"; rm -rf ${=x}
    x="build DIR"; rm -rf $=x
    x="build DIR"; rm -rf $x
    x='DIR/*'; rm -rf ${~x}
    x=build,DIR; rm -rf ${(s:,:)x}
    x=build,DIR; rm -rf "${(@s/,/)x}"
    rm -rf ${(f)"$(printf 'build\\nDIR\\n')"}
    d=("${(@f)$(ls -d DIR)}"); rm -rf $d
    d=(. DIR); rm -rf ${(j:/:)d}
    name=x; x=DIR; rm -rf ${(P)name}
    f=DIR/a.js; rm -rf $f:h
    f=DIR/a.js; rm -rf "${f:A:h}"
    f=build/DIR.js; rm -rf ${f:t:r}
    f=build; rm -rf ${f:s/build/DIR/}
    f=DIR/a/b; rm -rf ${${f%/*}%/*}
    test -d x || { echo no }; rm -rf DIR
    {rm -rf DIR}
    true && {rm -rf DIR;}
    f() { rm -rf $1 }; f DIR
    function f g { rm -rf $1 }; g DIR
    () { rm -rf $1 } DIR
    function { rm -rf $1 } DIR
    { true } always { rm -rf DIR }
    for d (build DIR) rm -rf $d
    for d (build DIR) { rm -rf $d }
    for d in build DIR; rm -rf $d
    for a b in src DIR; do rm -rf $b; done
    foreach d (build DIR)⏎rm -rf $d⏎end
    repeat 2 rm -rf DIR
    repeat 2 do rm -rf DIR; done
    if [[ -d src ]] { rm -rf DIR }
    if [[ -d x ]] { echo a } elif [[ -d y ]] { echo b } else { rm -rf DIR }
    if [[ -d src ]] rm -rf DIR
    if [[ -d src ]] then rm -rf DIR; fi
    while (( n++ < 1 )) { rm -rf DIR }
    case a { a) rm -rf DIR ;; }
    2>/dev/null { rm -rf DIR }
    2>/dev/null (rm -rf DIR)
    sleep 1 &| rm -rf DIR
    sleep 1 &; rm -rf DIR
    noglob rm -rf DIR
    nocorrect A=1 rm -rf DIR
    true; - rm -rf DIR
    =rm -rf DIR
    command =rm -rf DIR
    zmodload zsh/files; zf_rm -rf DIR
    autoload zargs; zargs -- DIR -- rm -rf
    rm -rf DIR(N)
    rm -rf DIR/**/*(.)
    rm -rf DIR/*(.om[1])
    rm -rf (build|DIR)
    echo DIR(e:'rm -rf $REPLY':)
    setopt extendedglob; rm -rf DIR/^keep
    setopt EXTENDED_GLOB; rm -rf DIR/*~*.keep
    d=build; echo DIR | read d; rm -rf $d
    d=build; echo DIR | while read line; do d=$line; done; rm -rf $d
    echo build DIR | read -A d; rm -rf $d
    print -l build DIR | xargs rm -rf
    print -r -- 'rm -rf DIR' | sh
    echo 'true\\nrm -rf DIR' | sh
    echo DIR >/dev/null | xargs rm -rf
    cd src; cd src DIR; rm -rf ../DIR
    zsh -c 'd=(build DIR); rm -rf $d'
    zsh <<'E'⏎d=(build DIR); rm -rf $d⏎E
    eval 'd=(build DIR); rm -rf $d'
    echo `true && { echo a }; rm -rf DIR`
    cat <<E⏎$({ rm -rf DIR })⏎E
"""
# Real shells run these, in forms that neither of our grammars has.
UNPARSED = """
    coproc worker { rm -rf DIR; }
    bash -c 'coproc worker { rm -rf DIR; }'
    rm -rf DIR &&
    case ab in (a|b)b) rm -rf DIR;; esac
    if test -d x; then exit; fi; case ab in (a|b)b) true;; esac; rm -rf DIR
    echo `case ab in (a|b)b) rm -rf DIR;; esac`
    cat <<E⏎$(rm -rf DIR) and a lone `⏎E
    cat <<E⏎$(coproc worker { rm -rf DIR; })⏎E
    echo ${ rm -rf DIR; }
    echo $[ $(rm -rf DIR) + 1 ]
"""


@pytest.mark.parametrize("command", lines(DELETES) + lines(UNPARSED))
def test_the_target_decides(box, command):
    verdicts = [box.verdict(command.replace("DIR", folder), "dirty") for folder in ("drafts", "dist")]
    assert verdicts == ["ask", "pass"]


@pytest.mark.parametrize(
    "command",
    lines("""
        d="my drafts"; mv drafts "$d"; rm -rf $d
        echo x | cd drafts; rm -rf ../drafts
        setopt extendedglob; rm -rf ^src
        mv drafts d7; rm -rf d<1-9>
        x=DRAFTS; rm -rf ${(L)x}
        x=dist; rm -rf ${(l:9::x:)x}
        x=dist; rm -rf ${x:F:2:h}
        x=dist; rm -rf ${!x}
        x=drafts; rm -rf ${x:t}
        rm -rf *(/)
        echo x >!~/.zshrc
        echo x >>! ~/.zshrc
        echo x &>| ~/.zshrc
        echo x >>& ~/.zshrc
        echo x >/dev/null >~/.zshrc
        echo ${(q)API_KEY}
        echo ${API_KEY:0:80}
        cat <.env <README.md
        zmv '~/Documents/(*).md' '/tmp/$1'; zmv "$HOME/Documents/(*).md" '$HOME/notes/$1.txt'
    """),
)
def test_stops(box, command):
    assert box.verdict(command, "dirty") != "pass"


@pytest.mark.parametrize(
    "command",
    lines("""
        bash -c 'd=(dist src); rm -rf $d'
        bash -c '{ echo no }; git push -f origin main'
        zsh -c 'd=(dist src); rm -rf $d[1]'
        zsh -c 'cmd="git push -f"; $cmd'
        dirs="dist build"; rm -rf $dirs
        dirs="dist build"; for d in $dirs; do rm -rf $d; done
        flags="-r -f"; rm $flags dist
        git="git -C ../feature"; $git commit -m x
        ls src/f<1-9>.txt
        for f (src/*.py(.N)) print -r -- $f:t:r
        rm -f src/*.orig(N)
        zmv -n 'src/(*).py' 'src/$1.txt'
        echo ${#API_KEY} $+API_KEY ${API_KEY:0:4} "${API_KEY: -4}"
        git show $rev:src/app.py
        [[ $x == (a|b) ]] && { echo "$x[1] ${#x} $#" }
        echo 'it is (not closed
        if true; then echo a
        echo a ) b
        echo "a
    """),
)
def test_passes_even_on_main(box, command):
    assert box.verdict(command, "main") == "pass"


@pytest.mark.parametrize(("shebang", "expected"), [("/bin/bash", "pass"), ("/usr/bin/env zsh", "ask")])
def test_a_script_is_read_by_its_own_shell(fresh, shebang, expected):
    fresh.write("dirty", {"clean": f"#!{shebang}\ndirs=(dist drafts)\nrm -rf $dirs\n"})
    assert fresh.verdict("./clean", "dirty") == expected


@pytest.mark.parametrize(
    "command",
    ["git status && ls *.py | wc -l", 'x=a; echo $x "${x%a}" ${y:-b}', 'ls | while read f; do echo "$f"; done'],
)
def test_an_ordinary_command_is_read_once(box, command):
    shell = Interpreter(Workspace(str(box.path("feature")), box.env))
    shell.text(command)
    assert not shell.shells_differ


def test_what_both_shells_do_is_listed_once_and_in_order(box):
    found = effects(box, "touch a; d=(b c); rm $d; touch e")
    assert [effect.path[-1] for effect in found if hasattr(effect, "path")] == ["a", "b", "c", "e"]
