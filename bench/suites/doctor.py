"""The doctor, on a healthy install."""

from timing import Bench


def run(bench: Bench) -> None:
    bench.command("`harness doctor`", "harness doctor", runs=3)
