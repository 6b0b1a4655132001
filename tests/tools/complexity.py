"""Usage: complexity.py PATH...

Fails if over 5% of the functions there have a cyclomatic complexity above 10, or any is above 20. It then lists them.
"""

import sys
from pathlib import Path

from radon.complexity import cc_visit
from radon.visitors import Function

COMPLEX, TOO_COMPLEX, COMPLEX_SHARE = 10, 20, 0.05


def functions(paths):
    for path in map(Path, paths):
        for file in [path] if path.is_file() else sorted(path.rglob("*.py")):
            for block in cc_visit(file.read_text("utf-8")):
                if isinstance(block, Function):
                    yield block.complexity, f"{file}:{block.lineno} {block.name}"


def main(paths):
    measured = sorted(functions(paths))
    complex_ones = [(complexity, place) for complexity, place in measured if complexity > COMPLEX]
    holds = len(complex_ones) <= COMPLEX_SHARE * len(measured) and measured[-1][0] <= TOO_COMPLEX
    for complexity, place in [] if holds else complex_ones:
        print(complexity, place)
    print(f"{len(complex_ones)} of {len(measured)} functions are above {COMPLEX}; the highest is {measured[-1][0]}")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
