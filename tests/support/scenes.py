"""Generated commands, run in a real shell and compared with what we say they write.

The generated commands really run, so every path in them is relative and stays inside the test's own folder.
"""

import os
import random
import shlex
import subprocess

from harness.guard.effects import targets
from harness.setup.corpus.snapshot import snapshot

# Each {slot} is filled with a file of its own, so every command succeeds and changes exactly what it names.
ACTIONS = [
    *("echo x > {new}", "echo x >>{old}", ": >| {old}", "echo x &> {new}", "2>{new} cat {old}", "exec 3> {new}"),
    *("cat < {old} > {new} 2>&1", "cat {olds} > /dev/null", "echo 'rm x > y' \\> {old}", "grep -c x {old}"),
    *("cat > {new} <<'END'\nrm x > y $(touch z)\nEND", "cat <<END\n$(touch {new}) > y\nEND"),
    *("echo x | tee {news}", "tee -a {olds} <<< x", "sort -o {new} {old}", "dd if={plain} of={new}"),
    *("cp {old} {new}", "cp -f {old} {old}", "cp {olds} {dir}", "cp -R {dir} {new}", "cp -R {dir} {dir}/"),
    *("mv {old} {new}", "mv -f {old} {old}", "mv {olds} {dir}/", "mv {dir} {new}"),
    *("rm {olds}", "rm -f -- {old}", "rm -rf {dir}", "touch {news}", "touch -r {old} {new}"),
    *("mkdir {news}", "mkdir -p -m 755 {new}/a/b", "ln -s {old} {new}", "ln {old} {new}", "ln -sf {old} {old}"),
    *("install -m 644 {old} {new}", "sed -n p {old}", "SED_I -e s/x/y/ {olds}", "SED_I 's/x/y/' {old}"),
    *("echo {plain} {plain} | xargs rm", "printf '%s\\n' {plain} | xargs -I% cp % %.copy"),
    *("find {dir} -name '*.txt' -exec rm {{}} +", "find {dir} -type f -exec touch {{}} \\;"),
    *("find {dir} -name '*.txt' -delete", "find {dir} -type f -print0 | xargs -0 rm", "find {dir} -exec ls {{}} +"),
    *('for f in {olds}; do rm "$f"; done', 'for f in {olds}; do mv "$f" "${{f%.txt}}.md"; done'),
    *('make_it() {{ touch "$@"; }}; make_it {news}', 'never() {{ rm "$1"; }}', 'set -- {old} {new}; cp "$1" "$2"'),
    *('list=({olds}); rm "${{list[@]}}"', "bash -c 'rm \"$1\"' _ {old}", "env A=1 touch {new}", "command rm {old}"),
]
WRAPPERS = [
    *("( %s\n)", "{ %s\n}", "true && { %s\n}", "if true; then %s\nfi", "case a in (a) %s\n;; esac"),
    *("for once in 1; do %s\ndone", "{ %s\n} | cat", "{ %s\n} & wait"),
]
SUBSTITUTIONS = ["out=$( %s\n)", "cat <( %s\n)"]
SED_I = "sed -i" if subprocess.run(["sed", "--version"], capture_output=True).returncode == 0 else "sed -i ''"


class Scene:
    """Generates a command, and makes the files that it expects."""

    actions = ACTIONS
    shell = "bash"

    def __init__(self, seed, folder):
        self.random = random.Random(seed)
        self.folder = folder  # where the shell will be at this point of the command
        self.count = 0
        self.assignments = []

    def name(self, plain=False):
        self.count += 1
        return f"n{self.count}_" + ("" if plain else self.random.choice(["", "", "", " b", "é", "'s", "$x", ";"]))

    def file(self, name):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"x {name}\n")
        os.utime(path, (1e9, 1e9))  # so that a touch shows
        return name

    def spell(self, name):
        """One of the many ways to write `name` as a word."""
        quoted, escaped = shlex.quote(name), "".join(c if c.isalnum() else "\\" + c for c in name)
        variable = f"v{self.count}"
        value, word = self.random.choice(
            [
                *[("", word) for word in (quoted, quoted, escaped, f"./{quoted}", f'"$PWD"/{quoted}')],
                ("", '"' + name.replace("$", "\\$") + '"'),
                ("", "$'\\x6e'" + shlex.quote(name[1:])),
                ("", f'"${{unset_name:-n}}"{shlex.quote(name[1:])}'),
                (quoted, f'"${variable}"'),
                (quoted + ".tmp", f'"${{{variable}%.tmp}}"'),
                ("a/b/" + quoted, f'"${{{variable}##*/}}"'),
            ]
        )
        self.assignments += [f"{variable}={value}; "] if value else []
        return word

    def __getitem__(self, slot):
        name = self.name(plain=slot == "plain")
        if slot == "plain":
            return self.file(name)
        if slot == "old":
            return self.spell(self.file(name))
        if slot == "dir":
            self.file(f"{name}/{self.name(plain=True)}.txt")
        elif slot == "olds":
            for ending in "1.txt", "2.txt", "3.log":
                self.file(name + ending)
            return self.spell(name) + self.random.choice(["*", "?.txt", "[12].*", "{1,2}.txt", "{1..2}.t?t"])
        elif slot == "news":
            return self.spell(name) + self.random.choice(["{a,b}", "{1..3}", "{,.{x,y}}"])
        return self.spell(name)

    def action(self):
        text = self.random.choice(self.actions).replace("SED_I", SED_I).format_map(self)
        assignments, self.assignments = self.assignments, []
        return "".join(assignments) + text

    def elsewhere(self, depth):
        name = self.name()
        self.folder /= name
        self.folder.mkdir()
        form = self.random.choice(["(cd %s && { %s\n})", "cd %s; %s\ncd ..", "pushd %s; %s\npopd"])
        text = form % (shlex.quote(name), self.command(depth))
        self.folder = self.folder.parent
        return text

    def wrapped(self, text):
        # Inside a substitution, bash 5.2 drops a `;` that follows a heredoc.
        return self.random.choice(WRAPPERS if "END" in text else WRAPPERS + SUBSTITUTIONS) % text

    def command(self, depth=2):
        if not depth:
            return self.action()
        return self.random.choice(
            [
                self.action,
                lambda: self.elsewhere(depth - 1),
                lambda: self.command(depth - 1) + "\n" + self.command(depth - 1),
                lambda: self.wrapped(self.command(depth - 1)),
                lambda: self.random.choice([f"{self.shell} -c ", "eval "]) + shlex.quote(self.command(depth - 1)),
            ]
        )()


def is_under(path, folder):
    return f"{path}/".startswith(f"{folder}/")


def disagreement(seed, folder, scene=Scene):
    """The command, what it changed that we did not name, and what we named that it left alone."""
    folder.mkdir()
    command = scene(seed, folder).command()
    argv = [scene.shell, "-ec", command]
    before, named = snapshot(folder), targets(shlex.join(argv), str(folder))
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"}
    done = subprocess.run(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, (command, done.stderr)
    after = snapshot(folder)
    changed = [path for path in {**before, **after} if before.get(path) != after.get(path)]
    # A named folder stands for what is in it, and a named file for the folders that are made on the way to it.
    on_the_way = [path for path in changed if path not in before and any(is_under(target, path) for target in named)]
    missed = [
        path for path in changed if path not in on_the_way and not any(is_under(path, target) for target in named)
    ]
    spurious = [
        target for target in named if target == str(folder) or not any(is_under(path, target) for path in changed)
    ]
    return command, missed, spurious
