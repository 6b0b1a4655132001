"""Our parser against an independent one: the trees must agree down to which characters are quoted."""

import itertools

import pytest

from harness.guard.shell import nodes
from harness.guard.shell.parser import parse
from support import grammar, shfmt

BRACKETS = [["Text", "[[", True]], [["Text", "((", True]]


def shape(node):
    """A tree as plain data. Of expressions that we do not model, only the commands inside them count."""
    if isinstance(node, (list, tuple)):
        return [shape(child) for child in merged(node)]
    if not hasattr(node, "__slots__"):
        return node
    if isinstance(node, (nodes.Arithmetic, nodes.Expansion)):
        return [type(node).__name__, commands_in(node)]
    if isinstance(node, nodes.Simple) and node.words and shape(node.words[0].parts) in BRACKETS:
        return [shape(node.words[0]), commands_in(node.words)]
    return [type(node).__name__, *(shape(getattr(node, name)) for name in node.__slots__ if name != "literal")]


def merged(items):
    """Where one run of text is cut into pieces makes no difference."""
    items = [item for item in items if not isinstance(item, nodes.Text) or item.value]
    for quoted, run in itertools.groupby(items, lambda item: item.quoted if isinstance(item, nodes.Text) else None):
        pieces = list(run)
        yield from pieces if quoted is None else [nodes.Text("".join(text.value for text in pieces), quoted)]


def commands_in(node):
    if isinstance(node, nodes.Substitution):
        return [shape(node.body)]
    children = node if isinstance(node, (list, tuple)) else [getattr(node, n) for n in getattr(node, "__slots__", ())]
    return [found for child in children for found in commands_in(child)]


@pytest.mark.parametrize("first", range(0, 400, 50))
def test_generated_scripts(first):
    for seed in range(first, first + 50):
        text = grammar.script(seed)
        assert shape(parse(text)) == shape(shfmt.parse(text)), f"seed {seed}:\n{text}"
