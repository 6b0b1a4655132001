"""What the user asked for, sorted into the task in hand, what followed it, and what still holds."""

from __future__ import annotations

import re

from harness.clients.transcript import Origin, Prompt
from harness.clients.user_words import NOT_THE_USER
from harness.sessions.clipping import clip
from harness.text.own_sentences import own_sentences
from harness.text.standing import is_put_as_rule, may_stand

NOT_A_TASK = ("/compact", "/clear", "/model", "/resume", "/rename", "/exit", "/effort", "/config")
WORKFLOW = re.compile(r"/(?:harness:)?harness(?:-(?:plan|work|review|resume|retro))? ")
# A message of only these words names no work of its own.
FILLER = frozenset(
    "a again agreed ahead all alright also and awesome both can carry continue cool could d do done finish "
    "fine fix for from go going good great i is it just keep left let lets lgtm like ll looks me next nice no "
    "nope now off ok okay on one perfect please pls proceed rest resume retry right s so sorry sounds sure "
    "thank thanks that the them then these this those thx to try up us we where with works would yeah yep yes "
    "you yup".split()
)
CHORES = frozenset("amend commit push stage".split())
OPENS_A_PULL_REQUEST = re.compile(r"(?:create|open|make|raise) (?:(?:a|the|draft|new) )*(?:pr|pull request)\b")
# A limit or a choice for this task alone is nothing for memory, but belongs in its hand-over.
LIMIT = re.compile(
    r"(?i)(?:^\W*|\b(?:please|but|just|also|let's),? )"
    r"(?:don'?t(?! know| think| worry)|do not|keep(?! going)|leave|only \w+|make sure|(?:go|stick) with)\b"
    r"|\b(?:no need (?:to|for)|out of scope)\b"
)
# It muses, speaks of the moment, or leans on something outside the sentence, and so would mislead later.
PASSING = re.compile(
    r"(?i)\?|:$|\b(?:yet|i (?:guess|wonder)|(?:change|fix|edit|do|touch|implement) anything|need to commit)\b"
    r"|^\W*(?:this|that|it|like|can you|could you)\b|^(?=.{,50}$).*\b(?:this|that|it|them)\b"
    r"|^(?=.{,50}$).*\b(?:option|approach|alternative|number) #?(?:\d+|[b-d])\b"
)
STACK_TRACE = re.compile(r"((?:\n[ \t]+at .*){2})(?:\n[ \t]+at .*){2,}")
SHORT, LONG = 100, 250  # characters in a remark, and in a message that can stand alone
KEPT, KEPT_RULES = 5, 40


class Requests:
    def __init__(self) -> None:
        self.goal = ""  # the first
        self.task = ""  # empty while a plan is the task
        self.instructions: list[str] = []  # the latest after the first
        self.follow_ups: list[str] = []  # all that was said since the task, chores too
        self.standing: list[str] = []
        self.has_task = False
        self.was_interrupted = False
        self.is_wrapped_up = False  # the user has asked to commit the task, so what they say next does not steer it

    def hear(self, prompt: Prompt, text: str, reply: str = "") -> bool:
        """Take in a message, as its redacted `text`. `reply` is the agent's just before. True if it sets a new task."""
        steers = self._steers(prompt)
        self.was_interrupted = prompt.kind == "interrupt"
        if prompt.kind == "answer":
            self.standing = add(self.standing, *(clip(line, 400) for line in text.splitlines()), limit=KEPT_RULES)
            return False
        if not text or (prompt.kind == "command" and _is_about_the_client(text)):
            return False
        return self._sort(prompt.kind, text, reply, steers)

    def _sort(self, kind: str, text: str, reply: str, steers: bool) -> bool:
        rules, said = _rules_in(text), clip(STACK_TRACE.sub(r"\1\n[…]", text), 1500)
        self.standing = add(self.standing, *rules, limit=KEPT_RULES)
        if not _names_work(text) or (self.has_task and _is_brief(text)):
            self.follow_ups = add(self.follow_ups, _with_question(said, reply))
            self.is_wrapped_up = kind == "typed" and _asks_for_a_chore(text)
            return False
        self._list(said, is_answered=bool(reply))
        if self.has_task and said != self.task and (steers or _is_only_a_rule(text, rules)):
            self.follow_ups = add(self.follow_ups, said)
            return False
        self.begin(said)
        return True

    def _steers(self, prompt: Prompt) -> bool:
        """Whether it is a short message that came while the agent worked on the task."""
        in_mid_turn = prompt.kind in ("correction", "queued") or self.was_interrupted
        return in_mid_turn and len(prompt.text) < LONG and not self.is_wrapped_up

    def _list(self, said: str, is_answered: bool) -> None:
        if not is_answered:
            self._forget_draft(said)
        if not self.goal:
            self.goal = said
        elif said != self.goal:
            self.instructions = add(self.instructions, said)

    def _forget_draft(self, said: str) -> None:
        """Forget the message before this one, if the user has only sent it again in other words."""
        last = (self.instructions or [self.goal])[-1]
        if len(last) < 30 or not said.startswith(last[: len(last) * 4 // 5]):
            return
        self.instructions = self.instructions[:-1]
        self.follow_ups = [text for text in self.follow_ups if text != last]
        self.goal = "" if self.goal == last else self.goal
        self.has_task = self.has_task and self.task != last

    def begin(self, task: str) -> None:
        self.task, self.follow_ups, self.has_task = task, [], True
        self.is_wrapped_up = False


def sorted_out(messages: list[str]) -> Requests:
    """For a save of an earlier release, which kept only messages, the client's own among them."""
    requests = Requests()
    for text in messages:
        if not text.startswith(NOT_THE_USER):
            requests.hear(Prompt(Origin(), "typed", text), text)
    return requests


def add(kept: list[str], *new: str, limit: int = KEPT) -> list[str]:
    """The latest `limit` of both, each once."""
    return [*(text for text in kept if text not in new), *dict.fromkeys(new)][-limit:]


def _is_about_the_client(command: str) -> bool:
    if " " not in command or command.partition(" ")[0] in NOT_A_TASK:
        return True
    return command.startswith("/harness") and not WORKFLOW.match(command)


def _names_work(text: str) -> bool:
    """Whether it is more than assent, thanks, a choice by number, or a chore such as "commit this"."""
    if len(text) > SHORT:
        return True
    words = re.findall(r"\w+", text.lower())
    rest = [word for word in words if word not in FILLER and not word.isdecimal()]
    return bool(rest) and rest[0] not in CHORES and not OPENS_A_PULL_REQUEST.match(" ".join(rest))


def _asks_for_a_chore(text: str) -> bool:
    return not CHORES.isdisjoint(re.findall(r"\w+", text.lower()))


def _is_brief(text: str) -> bool:
    """Whether it is a word or two, in any language. The bytes tell them from a sentence in a script without spaces."""
    return len(text.split()) <= 2 and len(text.encode("utf-8", "replace")) < 20


def _with_question(text: str, reply: str) -> str:
    """A "yes" means nothing without the question."""
    last = reply.rstrip().rpartition("\n")[2]
    if "?" not in last or _asks_for_a_chore(text):
        return text
    return f'{text} [to the question "{clip(last, 240)}"]'


def _rules_in(text: str) -> list[str]:
    sentences = [sentence for sentence in own_sentences(text.replace("\u2019", "'")) if not PASSING.search(sentence)]
    return [clip(sentence, 300) for sentence in sentences if may_stand(sentence) or LIMIT.search(sentence)]


def _is_only_a_rule(text: str, rules: list[str]) -> bool:
    is_one_sentence = len(text) <= SHORT and len(rules) == 1 and len(rules[0]) >= len(text) - 10
    return is_one_sentence and bool(LIMIT.search(text) or is_put_as_rule(text))
