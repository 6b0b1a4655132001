import json
import random
import re

import pytest

from harness import UserError
from harness.formats import json_edits

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}\[\],:]|\w+')


def any_value(chance, depth=0):
    kind = chance.randrange(4 if depth < 3 else 2)
    if kind < 2:
        return chance.choice([2, None, "a // b", '/* " */', "\\"])
    if kind == 2:
        return [any_value(chance, depth + 1) for _ in range(chance.randrange(3))]
    return any_object(chance, depth + 1)


def any_object(chance, depth=0):
    return {key: any_value(chance, depth) for key in chance.sample("abcd", chance.randrange(4))}


def with_comments(chance, value):
    gaps = ["", " ", "\n  ", ' // n{}n "{{\n', "/* n{}n ], */"]
    tokens = [*TOKEN.findall(json.dumps(value)), ""]
    return "".join(chance.choice(gaps).format(number) + token for number, token in enumerate(tokens))


def test_an_edit_gives_the_value_and_an_addition_keeps_every_comment():
    chance = random.Random(1)
    for _ in range(500):
        value, other = any_object(chance), any_object(chance)
        text = with_comments(chance, value)
        assert json_edits.parse(text, "f", comments=True) == value
        assert json_edits.parse(json_edits.update(text, other), "f", comments=True) == other
        added = json_edits.update(text, {**value, "hooks": {"x": [1]}})
        assert json_edits.parse(added, "f", comments=True) == {**value, "hooks": {"x": [1]}}
        for edited in added, json_edits.update(added, value):
            assert re.findall(r"n\d+n", edited) == re.findall(r"n\d+n", text)


def test_a_comment_stays_on_its_line():
    text = '{\n  "a": 1 // about a\n}\n'
    added = json_edits.update(text, {"a": 1, "b": 2})
    assert added == '{\n  "a": 1, // about a\n  "b": 2\n}\n'
    assert json_edits.update(added, {"a": 1}) == text


def test_a_comment_inside_a_removed_entry_stays():
    assert "// mine" in json_edits.update('{"a": 1, "b": [2 // mine\n]}', {"a": 1})


def test_a_file_of_comments_alone_is_an_empty_object():
    assert json_edits.update("// later", {"a": 1}) == '// later\n{\n  "a": 1\n}\n'


def test_trailing_commas_count_only_outside_strings():
    text = '{"a": "x,]", "b": ["\\",}", /* , */ ], // last\n}'
    assert json_edits.object_in(text, "f", trailing_commas=True) == {"a": "x,]", "b": ['",}']}
    assert json_edits.object_in(text, "f") == json_edits.object_in("[1,]", "f", trailing_commas=True) == {}


@pytest.mark.parametrize("read", [json_edits.parse, json_edits.object_in])
def test_too_deep_a_value_is_an_error_that_names_the_file(read):
    with pytest.raises(UserError, match=r"mine\.json cannot be read: a value is too deeply nested"):
        read('{"a": ' + "[" * 200_000 + "]" * 200_000 + "}", "mine.json")


def test_an_error_names_the_line_of_the_file_as_saved():
    with pytest.raises(UserError, match=r"line 3, column 8: .* trailing comma"):
        json_edits.parse('/* one\ntwo */ {\n "a": 1, // x\n}', "f", comments=True)
