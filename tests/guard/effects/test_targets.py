"""Which files a command writes or deletes. Paths are relative to the `feature` repository."""

import os

import pytest

from harness.guard.effects import command_effects
from harness.guard.effects.model import Delete, Write
from harness.workspace import Workspace

CASES = {
    # Redirections and quoting
    "echo a >x 2>y >>z &>w <README.md 2>&1 >/dev/null >&2": "x y z w",
    "echo 'a > b' \"c > d\" e\\>f # > g": "",
    "cat <<EOF >$'a\\x62'\n> c\n$(touch d)\nEOF": "d ab",
    "cat <<'EOF'\n$(touch d)\nEOF": "",
    "{ echo; } >a; (echo) >b; for i in 1; do :; done >c; exec 3>d": "a b c d",
    "[[ a > b ]]; (( 3 > 2 )); echo $((1 > 0))": "",
    "diff <(touch a) README.md | tee >(cat >b)": "a b",
    "echo x >! a": "a",
    # Variables, expansion, folders
    'f=a; g="$f.txt"; touch $g ${g%.txt}.md ${h:-c} "${g/a/b}"': "a.txt a.md c b.txt",
    "touch {a,b}{1..2}": "a1 a2 b1 b2",
    "rm src/*.py": "src/app.py src/util.py",
    "rm 'src/*.py'": "src/*.py",
    'list=(a "b"); list+=(c); touch "${list[@]}"': "a b c",
    "cd src; touch a; cd ..; touch b; cd -; touch c": "src/a b src/c",
    "(cd src); cd docs | cat; touch a": "a",
    "pushd src; popd; touch a": "a",
    "cd missing; touch a": "a",
    "cd missing || exit; touch a": "missing/a",
    "cd missing || cd src; touch a": "src/a",
    "mkdir -p new/er && cd new/er; touch a": "new/er new/er/a",
    'cd "$(git rev-parse --show-toplevel)/docs" && touch a': "docs/a",
    "ln -s src link && touch link/a": "link src/a",
    'if foo; then f=a; else f=b; fi; touch "$f"': "a b",
    "[ -f README.md ] || touch README.md; [ -d gone ] && touch a": "",
    "make; [ -d gone ] && touch a": "a",
    'f() { local n=$1; touch "$n"; }; n=b; f a; touch $n': "a b",
    "unused() { touch a; }": "",
    "case x in y) touch a;; x) touch b;; esac": "b",
    "trap 'rm -f $f' EXIT; f=a": "a",
    # Wrappers and listings
    "env A=1 nice -n 5 timeout 3 rtk command touch a": "a",
    "f=a; export g=b; bash -c 'touch $g ${f}c \"$1\"' _ d": "b …c d",
    "eval 'touch a'; bash <<< 'touch b'; echo 'touch c' | sh": "a b c",
    "echo a b | xargs touch": "a b",
    "printf '%s\\n' a b | xargs -I{} cp README.md {}.md": "a.md b.md",
    "find src -name 'a*' -exec sed -i s/a/b/ {} +": "src/app.py",
    "find . -name node_modules -prune -o -name '*.js' -print0 | xargs -0 rm": "dist/app.js",
    'find docs -maxdepth 1 -type f | while read -r f; do mv "$f" "${f%.md}.txt"; done': "docs/guide.txt docs/guide.md",
    "grep -rl double src | xargs sed -i '' s/a/b/": "src/util.py",
    "for f in $(git ls-files src | grep -v app); do echo >> $f; done": "src/util.py",
    "fd -e py . tests -x rm": "tests/test_app.py",
    # Programs
    "cp README.md Makefile docs; cp -t src Makefile": "docs/README.md docs/Makefile src/Makefile",
    "cp -n README.md Makefile": "",
    "install -m 644 README.md a; truncate -s 0 b; dd if=README.md of=c": "a b c",
    "sed -i .bak -e s/a/b/ README.md": "README.md.bak README.md",
    "sed -n 's/new /old/p;w out' README.md; sed -n 'w a' Makefile": "a",
    "perl -0pi -e 's/a/b/' README.md; perl -ne print Makefile": "README.md",
    "awk '{print > \"a\"}' README.md; awk '$1 > \"b\" {print}' README.md": "a",
    "sort -o a README.md; yq -i .a=1 b.yml; gzip Makefile": "a b.yml Makefile.gz Makefile",
    "curl -sSLo a https://x.test/b; curl -O https://x.test/c?d; wget -qO- https://x.test/e": "a c",
    "base64 -o a README.md; base64 -o - README.md; uniq README.md -; gpg -d -o /dev/stdout b": "a",
    "rclone copyto box:a docs; gcloud compute scp vm:b docs/; aws s3 cp s3://box/c/d docs": "docs/a docs/b docs/d",
    'touch "$(dirname src//a/)/b" "./$(dirname /)c"': "src/b c",
    "pg_dump17 -f a app": "",
    "tar czf a.tgz src; tar tzf a.tgz; tar xf b.tgz -C docs; unzip -l c.zip": "a.tgz docs",
    "rsync -a src/ docs/; rsync -n src/ tests/": "docs/app.py docs/util.py docs",
    "patch -p1 <<E\n--- a/README.md\n+++ b/README.md\nE": "README.md",
    "apply_patch <<E\n*** Begin Patch\n*** Add File: a\n+*** Add File: b\n*** Delete File: Makefile\nE": "a Makefile",
    "npx prettier --write src; ruff check .; uv run ruff format tests": "src tests",
    "gofmt -l .; eslint --fix 'docs/**'": "docs",
    "python3 -m black --line-length 80 src/app.py": "src/app.py",
    "python3 -c \"import sys; open(sys.argv[1], 'w')\" a": "a",
    "node -e \"require('fs').writeFileSync('a', '')\"": "a",
    "cd src && pnpm add left-pad": "package.json",
    "npm install; npm i -g x; pip install y": "",
}


@pytest.mark.parametrize(("command", "expected"), CASES.items())
def test_targets(box, command, expected):
    root = box.path("feature")
    effects = command_effects(command, Workspace(str(root), box.env))
    paths = [effect.path.replace("\0", "…") for effect in effects if isinstance(effect, (Write, Delete))]
    names = [os.path.relpath(path, root) if path.startswith("/") else path for path in paths]
    assert list(dict.fromkeys(names)) == expected.split()
