"""What `harness recall` finds, in which order, and how it shows it."""

import random
import shlex
from datetime import datetime, timezone

import pytest

from harness import UserError
from harness.cli.moments import span_of
from support.sessions import called, replied, said

HEREDOC = "git add -A && git commit -m \"$(cat <<'EOF'\nRound refunds\n\nThe ledger demands it.\nEOF\n)\""


def edited(past, name, at="main"):
    return called("Edit", {"file_path": f"{past.box.path(at)}/{name}", "new_string": "contents"})


def test_prompts_plans_replies_files_and_commits_are_found_but_no_tool_output(past):
    past.add("prompt", said("Use the zebra queue."))
    past.add("plan", said("Implement the following plan:\n\n# Walrus\nSteps."))
    past.add("reply", said("Go."), replied("I chose an otter."))
    past.add("file", edited(past, "src/heron.py"))
    past.add("commit", called("Bash", {"command": HEREDOC}, "[main 1a2b3c4] Round refunds\n 1 file changed"))
    past.add("quiet", called("Bash", {"command": "git -C . commit -qam 'Feed the lemur'"}, ""))
    past.add("none", called("Bash", {"command": "git commit -m gecko"}, "Exit code 1\ngecko", failed=True))
    wanted = {"zebra": "prompt", "walrus": "plan", "otters": "reply", "heron": "file", "lemur": "quiet"}
    for word, session in {**wanted, "ledger": "commit", "1a2b3c4": "commit"}.items():
        assert past.found(word) == [session]
    assert past.found("gecko contents") == []


def test_a_hit_has_its_date_branch_lines_and_a_way_to_read_on(past):
    filler = "\n".join(f"Line {number} of the answer." for number in range(1500))
    reason = "Padding. " * 60 + "Floats drift, so cents it is.\x1b[2J"
    steps = said("Fix billing."), replied(filler), replied(reason), replied(filler), said("Thanks.")
    transcript = past.add("0123456789abcdef", *steps, day=3, branch="fix/cents")
    past.found()
    transcript.unlink()
    heading, line, more = past.run("why do floats drift?")[1].splitlines()
    assert heading.startswith("2026-03-0") and heading.endswith("  fix/cents  Fix billing.")
    assert line.startswith("  agent:  …") and "Floats drift, so cents it is." in line and "\x1b" not in line
    pages = []
    while more.lstrip().startswith("more:"):
        pages.append(past.run(*shlex.split(more)[3:])[1])
        more = pages[-1].splitlines()[-1]
    assert pages[0].splitlines()[2].endswith("  fix/cents  agent:") and "\\n" not in pages[0]
    assert "Floats drift" in pages[0] and "Thanks." in pages[-1] and max(map(len, pages)) < 15_000


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("Never pass --no-verify.", "--no-verify"),
        ("It ran rm -rf there.", "-rf"),
        ("Use --force-with-lease.", "--force"),
        ("The cache is stale.", 'cache AND NOT "stale* NEAR(a, b) text:^x'),
        ("See parseHTTPHeader.", "http header"),
        ("We parse the header.", "parse_header"),
        ("In src/billing/tax_rates.py", "TaxRates"),
        ("Починили миграцию базы", "МИГРАЦИИ"),
        ("我们修复了数据库迁移的问题", "迁移"),
        ("加了一把锁", "锁"),
        ("修复login页面", "login"),
        ("Le cafe\u0301", "CAFÉ"),
        ("Half a pair \ud83d here", "pair \udcff"),
        ("The needle.", " ".join(f"word{number}" for number in range(1000)) + " needle"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_query_is_text(past, written, asked):
    past.add("wanted", said(written))
    past.add("other", said("Something else entirely. 迁就 移动"), day=2)
    (hit,) = past.hits(asked)
    assert hit["session"] == "wanted" and hit["lines"]


def test_any_query_gives_an_answer(past):
    past.add("one", said("a b NEAR я 数"))
    pieces, chance = [*"\"'()*^:+-{},._ \n\\%я数\u0301²ﬁİ🙂", "AND", "NEAR", "a"], random.Random(0)
    for _ in range(40):
        assert past.found("--", "".join(chance.choices(pieces, k=chance.randint(1, 12)))) in ([], ["one"])


def test_a_mistyped_option_is_not_searched_for(past):
    with pytest.raises(SystemExit):
        past.run("cache", "--limt", "3")
    assert "--limit" in past.capsys.readouterr().err


def test_among_equals_this_branch_comes_first_and_then_the_latest(past):
    for name, day, branch in ("old", 1, "main"), ("ours", 2, "feature/task"), ("new", 3, "other"):
        past.add(name, said("Tune the cache."), day=day, branch=branch)
    assert past.found("cache") == past.found() == ["new", "ours", "old"]
    assert past.found("cache", "--limit", "2", at="worktree") == ["ours", "new"]


def test_words_that_stand_together_beat_the_same_words_scattered(past):
    words = "skip", "project", "hooks", "summary"
    past.add("together", said(" ".join(words)))
    past.add("scattered", *map(said, words), day=2)
    assert past.found(*words) == ["together", "scattered"]


def test_this_branchs_sessions_do_not_bury_a_plain_answer(past):
    past.add("answer", said("Round refunds half to even."), replied("Refunds now round half to even."))
    for day in range(2, 9):
        past.add(f"ours{day}", said(f"Even more refunds, part {day}."), day=day, branch="feature/task")
        past.add(f"other{day}", said("Tune the cache."), day=day)
    assert past.found("why do we round refunds half to even?", at="worktree")[0] == "answer"


@pytest.mark.parametrize("variable", ["HARNESS_SESSION_ID", "CODEX_THREAD_ID"])
def test_the_asking_session_is_left_out(past, variable):
    past.add("earlier", said("Tune the cache."))
    past.add("asking", said("What did we do to the cache?"), day=2)
    assert "asking" in past.found("cache")
    assert past.found("cache", **{variable: "asking"}) == ["earlier"]


def test_nothing_after_until_counts_even_for_the_scores(past):
    past.add("first", said("Tune the cache."), edited(past, "a.py"))
    past.add("second", said("The cache and the queue."), day=2)
    searches = [["cache queue"], ["--file", "a.py"], [], ["--show", "first"]]
    before = [past.hits(*words, "--until", "2026-03-04") for words in searches]
    past.add("first", said("The queue, the queue."), day=9, branch="later")
    past.add("second", edited(past, "a.py"), day=9)
    past.add("third", said("queue"), day=9)
    assert [past.hits(*words, "--until", "2026-03-04") for words in searches] == before
    assert "--until" in before[0][0]["more"]
    assert past.found("cache", "--until", "2026-03-02T10:00:00.000Z") == ["first"]


def test_a_file_is_known_by_one_name_in_every_worktree(past):
    past.add("here", said("One."), edited(past, "src/tax.py"))
    past.add("there", said("Two."), edited(past, "src/tax.py", "worktree"), at="worktree", day=2)
    past.add("other", said("Two."), edited(past, "lib/syntax.py"))
    for path in "src/tax.py", "./src/", "tax.py", f"{past.box.path('worktree')}/src/tax.py":
        assert past.found("--file", path) == ["there", "here"]
    assert past.found("two", "--file", "../src/tax.py", at="main/src") == ["there"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026-03-05", "2026-03-06"),
        ("2026/3/5", "2026-03-06"),
        ("March 5th, 2026", "2026-03-06"),
        ("5 dec", "2025-12-06"),
        ("2026-02", "2026-03-01"),
        ("2026-03-05 14:30", "2026-03-05 14:30"),
        ("2026-03-05T14:30:05.25+0200", "2026-03-05 12:30:05.250+00:00"),
        ("2026-03-05 14:30 UTC", "2026-03-05 14:30+00:00"),
        (" Yesterday ", "2026-03-11"),
        ("yesterday at 5pm", "2026-03-10 17:00"),
        ("9:15", "2026-03-11 09:15"),
        ("monday", "2026-03-10"),
        ("last wed", "2026-03-05"),
        ("2 weeks ago", "2026-02-25 12:00"),
        ("last week", "2026-03-04 12:00"),
        ("a month ago", "2026-02-09 12:00"),
        ("3h", "2026-03-11 09:00"),
        ("1772000000", datetime.fromtimestamp(1772000000, timezone.utc).isoformat()),
    ],
)
def test_times_as_people_type_them(typed, meant):
    assert span_of(typed, datetime(2026, 3, 11, 12)).end == datetime.fromisoformat(meant).timestamp()


@pytest.mark.parametrize("typed", ["", "soon", "2026-02-30", "03/04/2026", "25:00", "2026", "9999-12-31"])
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(UserError, match="is not a time"):
        span_of(typed)
