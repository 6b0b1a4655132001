"""Telling the clients apart, and what each makes of a stop."""

import pytest

from harness.clients import all_clients, client_named
from harness.clients.registry import CLIENTS, sender_of
from harness.clients.stops import Stop, word
from harness.clients.toolcall import Edit, Replacement
from harness.clients.user_words import own_words
from support import KIT

ASK = Stop("ask", "R15", "deploy", "`x` would deploy.", "It is live.", "x --dry-run", "harness allow R15 --for 1h")
ON_MAIN = Stop("deny", "guard-main", "guard-main", "`touch` would write a.", "It is main.")


def test_the_registry_has_every_folder():
    folders = {path.parent.name for path in (KIT / "harness/clients").glob("*/__init__.py")}
    assert folders == set(CLIENTS) == {client.name for client in all_clients()}


@pytest.mark.parametrize(
    ("payload", "named", "sender"),
    [
        ({}, "", "claude"),
        ({"model": "opus", "transcript_path": "/p/1.jsonl"}, "", "claude"),
        ({"timestamp": 1, "transcript_path": "/p/1.jsonl"}, "claude", "claude"),
        ({"transcript_path": ["rollout-1"]}, "", "claude"),
        ({"turn_id": "1"}, "", "codex"),
        ({"model": "gpt", "transcript_path": None}, "", "codex"),
        ({"transcript_path": "/c/rollout-1.jsonl"}, "", "codex"),
        ({}, "codex", "codex"),
        ({"turn_id": "1"}, "from-a-later-release", "codex"),
        ({"conversation_id": "1", "model": "gpt", "transcript_path": None}, "claude", "cursor"),
        ({"timestamp": 1}, "claude", "copilot"),
    ],
)
def test_who_sent_a_payload(payload, named, sender):
    assert sender_of(payload, named).name == sender


def test_the_usual_wording():
    assert word([ON_MAIN]) == "BLOCKED [guard-main]: `touch` would write a.\nWhy: It is main."
    assert word([ASK]).split("\n") == [
        "ASK [R15] deploy: `x` would deploy.",
        "Why: It is live.",
        "Instead: x --dry-run",
        "To stop being asked, the user can run this in their own terminal: harness allow R15 --for 1h",
    ]
    assert client_named("claude").word([ASK]) == word([ASK])


@pytest.mark.parametrize("name", ["codex", "cursor"])
def test_a_client_that_cannot_ask_says_how_to_allow_the_call(name):
    first, _, _, allow, last = client_named(name).word([ASK]).split("\n")
    assert first == "BLOCKED [R15] deploy: `x` would deploy."
    assert allow == "To allow it, the user can run this in their own terminal: harness allow R15 --for 1h"
    assert last.startswith(f"{name.title()} cannot ask for approval here")
    assert "No grant lifts this" in client_named(name).word([Stop("ask", "unjudged", "unjudged", "It failed.")])


def test_only_a_new_branch_needs_the_note_on_the_sandbox():
    quoting = Stop("deny", "R06", "force-push", "`git` would push BLOCKED [guard-main].")
    assert "sandbox" in client_named("codex").word([ON_MAIN])
    assert "sandbox" not in client_named("codex").word([quoting])


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        ([Replacement("a", "x")], ("x b a", True)),
        ([Replacement("a", "x", everywhere=True), Replacement("x b", "y")], ("y x", True)),
        ([Replacement("q", "!")], ("a b a!", False)),
        ([Replacement("", "!")], ("a b a!", False)),
    ],
)
def test_applying_an_edit(steps, result):
    assert Edit("Edit", "f", replacements=steps).applied_to("a b a") == result


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("<task-notification>done</task-notification>", ""),
        ("Stop hook feedback: always run the tests", ""),
        ("[Request interrupted by user]", ""),
        ("/compact now", ""),
        ("Stop hooks from running twice", "Stop hooks from running twice"),
        ("<ide_selection>x</ide_selection>/etc/hosts is wrong", "/etc/hosts is wrong"),
    ],
)
def test_the_users_own_words(prompt, words):
    assert own_words(prompt) == words
