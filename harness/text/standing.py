"""Whether a sentence may state something that holds beyond the task: a preference, correction, decision or fact.

It goes by grammar, not by subject: generality, habit, taste, prohibition and contrast. A model judges what it finds.
"""

# ruff: noqa: RUF001 (Russian and Chinese are meant)
from __future__ import annotations

from harness.text.phrases import BREAK, Phrases, spaced_words, words_of

FOR_NOW = Phrases(
    "for now, for the moment, this time, this once, right now, today, tonight, yet, never mind, nevermind, temporar*,"
    " in this pr, in this session, in this task, for this one, for this pr, for this task, for this session,"
    " for this change, going to bed, going to sleep, while i'm, while i am, until i, overnight,"
    " сейчас, пока, сегодня, на этот раз, иду спать, 这次, 暂时, 今天, 以后再, 先别, 先不, 睡觉"
)
# These say so wherever they stand in a sentence. `LASTING` only hints at it.
FROM_NOW_ON = Phrases("from now on, from here on, отныне, впредь, с этого момента, 从现在开始, 从现在起, 一律")
LASTING = Phrases(
    "going forward, moving forward, in future, in the future, for future, next time,"
    " in general, generally, as a rule, rule of thumb, general rule, every time you, whenever you, any time you,"
    " | remember, please remember, and remember, also remember, remember to, keep in mind,"
    " bear in mind, | fyi, for the record, note to self, convention*,"
    " wherever, whenever possible, where possible, | whenever, you remember, to claude.md, to agents.md,"
    " our policy, our style, our standard, in this repo*, in this project, in this codebase, ever again,"
    " в дальнейшем, на будущее, запомни*, имей в виду, учти*, каждый раз, как правило,"
    " у нас принято, в этом проекте, в следующий раз, 从现在, 以后, 今后, 记住, 每次, 下次, 我们的规范, 这个项目"
)
TASTE = Phrases(
    "i prefer, we prefer, i'd prefer, i would prefer, | prefer, my preference, i'd rather, i would rather, i hate,"
    " i dislike, i don't like, we don't like, i do not like, not a fan, i like to, we like to, i usually, we usually,"
    " we normally, we typically, i always, i never,"
    " предпочита*, не люблю, мне не нравится, 我喜欢, 不喜欢, 我更, 偏好, 习惯"
)
HABIT = Phrases(
    "we use, we only, we don't use, we do not use, we don't do, we don't support, we don't care, we no longer,"
    " we're using, we are using, we decided, we've decided, we have decided, we agreed, we chose, we settled,"
    " that's why we, that is why we, | we don't, | we do not, our team, my team,"
    " | decision |, we call, stands for, when i say,"
    " мы используем, мы не, решили, договорились, 我们用, 我们使用, 我们不, 决定"
)
PRINCIPLE = Phrases(
    "on purpose, by design, intentional*, deliberate*, source of truth, principle*, directive, philosophy, guideline*,"
    " policy, best practice*, idiomatic, canonical, намеренно, специально, принцип*, 故意, 原则"
)
# A request that is put as a question.
SUGGESTION = Phrases(
    "can we not, could we not, can you not, could you not, can we stop,"
    " can you stop, can we avoid, can you avoid, can we always, can you always, why are you, why did you,"
    " didn't we, can we stick"
)
# How the agent is to behave, or what it is to know.
TO_THE_AGENT = Phrases(
    "you should, you need to, you have to, i want you to, i expect you to, you didn't, you did not, you missed, i said,"
    " ask me, tell me before, check with me, unless i, only when i, only if i, without asking, keep your, too verbose,"
    " | i like, i love, let's keep, let's stick, no need for, | note that, just so you know, heads up, | actually we,"
    " as usual, consistent, consistently, ты должен, спрашивай, я просил*, 你应该, 先问我, 注意"
)
MODALS = ("should", "shouldn't", "must", "mustn't", "go", "belong")
DENIAL = ("no", "nope", "nah", "wrong", "нет", "不 对")
REPROACH = Phrases(
    "you keep, please please, not correct, that's wrong, that is wrong, i didn't ask, i did not ask,"
    " i told you, i've told you, i already said, how many times, you forgot, you should have, you always,"
    " you shouldn't, you should not, you must, you're not allowed, you are not allowed, don't forget,"
    " я же говорил*, я же просил*, сколько раз, перестань*, хватит, 我说过, 别再, 不要再"
)
UNIVERSAL = Phrases("always, never, don't ever, do not ever")
UNIVERSAL_ELSEWHERE = Phrases("всегда, никогда, больше не, 永远, 总是, 始终, 禁止, 必须, 都要")
PROHIBITION = Phrases(
    "| don't, | dont, | do not, please don't, please do not, and don't, but don't, and do not, | avoid, please avoid,"
    " let's not, let's avoid, | no need to, | no more, we don't want, we don't need, we shouldn't, we should not,"
    " we should avoid, i don't want, | не надо, | не нужно, 不要, | 别"
)
# An object that points at something in sight belongs to the task.
IN_SIGHT = frozenset(
    "it that this these those them here there anything worry know think это этого его 这 那 它".split()
)
RUSSIAN_NOT = Phrases("| не, пожалуйста не")
RUSSIAN_IMPERATIVE = tuple(
    ending + plural for ending in ("ай", "ей", "яй", "уй", "ой", "и", "ь") for plural in ("", "те", "ся", "сь", "тесь")
)
RULE_WORDS = ("always", "never", "avoid", "prefer", "remember")
BEFORE_AN_ORDER = (BREAK, "please", "and", "also")
CHOICE = Phrases(
    "| use, please use, and use, should use, should be using, just use, let's use, can we use, could we use,"
    " we can use, | keep, please keep, используй*, 用"
)
DEFINITE = IN_SIGHT | {"the", "a", "an", "going", "on", "working", "option", "your", "my", "in"}
PLAIN_CHOICE = Phrases(
    "please use, only use, use our, use the existing, stick to, stick with, make sure you, be sure to"
)
# What comes round again.
OCCASION = Phrases(
    "before you commit, before committing, before you push, before pushing, before merging, before adding,"
    " before opening, when you write, when you add, when you create, when writing, when adding, when creating,"
    " after every, after each, every new, any new, all new, every pr, every commit, перед коммитом, 提交前"
)
MANNER = Phrases("spelling, in english, in german, in french, in spanish, in russian, in chinese, на русском, 用中文")
QUANTIFIER = Phrases("| all, | every, | each, | any, | все, 所有")
DUTY = Phrases("must, should be, has to, have to, needs, должн*, 应该")
WE, NO, NOT = Phrases("| we"), Phrases("| no, so no, please no"), Phrases("| not, | never")
# After these, "we" tells of a wish, a plan or a state, and "no" and "not" begin a stock phrase.
NO_HABIT = frozenset(
    "need want should can could will would might may must have are do did don't didn't can't also just still already"
    " probably now get see know only really made went lost broke ran".split()
)
STOCK = frozenset("worries problem idea wait thanks need changes errors sure yet really now that this the".split())
CONTRAST = Phrases("instead, rather than, | not, only, вместо, а не, 而不是, 不是")
CEASE = Phrases("| stop, please stop, | quit")
STORY = frozenset("seen been got had saw thought knew heard the a an mind was were is has".split())


def may_stand(sentence: str) -> bool:
    spaced = spaced_words(sentence)
    if FOR_NOW.are_in(spaced):
        return False
    if any(sign.are_in(spaced) for sign in (FROM_NOW_ON, LASTING, TASTE, REPROACH, SUGGESTION, PRINCIPLE)):
        return True
    if _chooses(spaced):
        return True
    is_question = sentence.rstrip().endswith(("?", "？"))
    signs = (
        TO_THE_AGENT.are_in,
        _is_about_a_kind,
        _is_habit,
        _is_universal,
        _forbids_a_kind,
        _corrects,
        OCCASION.are_in,
        MANNER.are_in,
    )
    return not is_question and any(sign(spaced) for sign in signs)


def is_for_now(sentence: str) -> bool:
    """Whether the sentence limits itself to the task or the day."""
    return FOR_NOW.are_in(spaced_words(sentence))


def says_from_now_on(sentence: str) -> bool:
    return FROM_NOW_ON.are_in(spaced_words(sentence))


def is_put_as_rule(sentence: str) -> bool:
    """Whether it says "from now on", or a clause of it starts as a rule does."""
    words = words_of(sentence)
    starts = [word for before, word in zip(words, words[1:]) if before in BEFORE_AN_ORDER]
    return says_from_now_on(sentence) or any(word in RULE_WORDS for word in starts)


def _is_universal(spaced: str) -> bool:
    """After "always" or "never", a verb in its base form gives an order; "always fails" tells a story."""
    verbs = [rest[0] for rest in UNIVERSAL.after(spaced) if rest]
    binds_all = QUANTIFIER.are_in(spaced) and DUTY.are_in(spaced)
    return binds_all or UNIVERSAL_ELSEWHERE.are_in(spaced) or any(map(is_base_form, verbs))


def _is_about_a_kind(spaced: str) -> bool:
    """A duty of a plural with no article: "errors should be wrapped", but not "the errors should be gone"."""
    for clause in spaced.split(BREAK):
        words = clause.split()[:3]
        for at in range(1, len(words)):
            if words[at] in MODALS and _is_plural(words[at - 1]) and words[0] not in DEFINITE:
                return True
    return False


def _is_habit(spaced: str) -> bool:
    """A verb in the simple present after "we" tells how things are done."""
    verbs = [rest[0] for rest in WE.after(spaced) if rest and rest[0] not in NO_HABIT]
    return HABIT.are_in(spaced) or any(map(is_base_form, verbs))


def is_base_form(verb: str) -> bool:
    """Whether an English verb can give an order, unlike those of "always fails" and "never seen"."""
    is_inflected = verb.endswith(("s", "ed")) and not verb.endswith(("ss", "us", "eed"))
    is_participle = verb.endswith("ing") and verb not in ("bring", "ping", "ring", "string")
    return verb[0].isalpha() and not is_inflected and not is_participle and verb not in STORY


def is_russian_imperative(word: str) -> bool:
    return len(word) > 2 and word.endswith(RUSSIAN_IMPERATIVE) and not word.endswith("ции")


def _forbids_a_kind(spaced: str) -> bool:
    """A ban on a kind of thing ("don't amend commits"), not on one in sight ("don't delete that")."""
    ceased = [rest for rest in CEASE.after(spaced) if rest and rest[0].endswith("ing")]
    plurals = [rest for rest in NO.after(spaced) if STOCK.isdisjoint(rest[:1]) and any(map(_is_plural, rest[:2]))]
    russian = [rest for rest in RUSSIAN_NOT.after(spaced) if rest and is_russian_imperative(rest[0])]
    banned = (*PROHIBITION.after(spaced), *ceased, *plurals, *russian)
    return any(rest and IN_SIGHT.isdisjoint(rest[:3]) for rest in banned)


def _is_plural(word: str) -> bool:
    return len(word) > 4 and word.endswith("s") and not word.endswith("'s")


def _chooses(spaced: str) -> bool:
    """A choice of one thing over another, or of a kind ("use tabs") and not of one thing ("use the helper")."""
    objects = [rest[0] for rest in CHOICE.after(spaced) if rest]
    is_of_a_kind = any(word not in DEFINITE and word.isascii() and word.isalpha() for word in objects)
    return PLAIN_CHOICE.are_in(spaced) or is_of_a_kind or (bool(objects) and CONTRAST.are_in(spaced))


def _corrects(spaced: str) -> bool:
    """A "no" that goes on to say how things are done, or one thing set against another: "this, not that"."""
    is_denial = spaced.startswith(tuple(f" | {word} | " for word in DENIAL)) and spaced.count(" ") > 8
    rejected = [rest for rest in NOT.after(spaced) if rest and rest[0] not in STOCK]
    return is_denial or (bool(rejected) and (" but " in spaced or not spaced.startswith(" | not ")))
