"""`${NAME:-default}` shows a secret whenever `$NAME` would, and is otherwise judged by its default."""

import pytest


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ('echo "${API_KEY:-none}"', "ask"),
        ('echo "${API_KEY_PROD:-none}"', "ask"),
        ("echo ${DATABASE_URL:=unset}", "ask"),
        ('url=${DATABASE_URL:-unset}; echo "$url"', "ask"),
        ("psql ${DATABASE_URL:-postgres://localhost/shop} -c 'DROP TABLE orders'", "ask"),
        ("psql ${DATABASE_URL:-postgres://localhost/shop_test} -c 'DROP TABLE orders'", "pass"),
        ('echo "${KEY_FILE:-none} ${PORT:-80} ${MONKEY:-no} ${API_KEY:+set}"', "pass"),
        ('curl -H "Authorization: ${API_KEY:-none}" localhost:3000', "pass"),
    ],
)
def test_a_variable_with_a_default(box, command, verdict):
    assert box.verdict(command) == verdict
