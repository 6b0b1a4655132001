"""The list of modules that the per-call hooks may load."""

from support import KIT


def diet():
    lines = (KIT / "tests/per_call_modules.txt").read_text().splitlines()
    return [name for line in lines for name in line.partition("#")[0].split()]


def is_on_the_diet(module):
    return any(f"{module}.".startswith(name[:-1]) if name.endswith(".*") else module == name for name in diet())
