"""The sentences that a user typed in a prompt, without what they pasted, piped in or quoted.

No client marks a paste, so this goes by how one is introduced and how it looks. In doubt, text is pasted.
"""

# ruff: noqa: RUF001 (Russian and Chinese are meant)
from __future__ import annotations

from harness.base import disk
from harness.text.phrases import Phrases, spaced_words

MAX_READ = 6000  # characters; nobody types more
MAX_SENTENCE = 600
QUOTES = {'"': '"', "“": "”", "«": "»", "「": "」", "`": "`"}
LONGEST_NAME = 3  # words between quotation marks; more are somebody else's speech
COLONS = (":", "：")
NOT_PROSE = ("\t", "    ", ">", "$", "|", "{", "}", "[", "+", "//", "<", "⏺", "⎿", "●", "│", "@@")
LOG_LEVELS = ("error", "warn", "warning", "hint", "info", "fatal", "debug")
DOCUMENT_STARTS = ("# ", "## ", "### ", "---", "===", "From: ", "Subject: ", "Dear ", "diff --git")
OUTPUT = Phrases("output, log, logs, error*, prints, trace*, ошибк*, вывод*, лог, логи, 报错, 日志, 输出")
SPEECH = Phrases(
    "say, says, said, wrote, writes, reads, replied, suggests, suggested, got, received, from, pasted,"
    " пишет, написал*, говорит, сказал*, 说, 写道"
)
DOCUMENT = Phrases(
    "file, files, text, issue, ticket, readme, doc, docs, document*, mail, email, e-mail, message, comment*, review*,"
    " feedback, report, spec, article, page, post, thread, transcript, prompt, plan, diff, content*, response, guide*,"
    " файл*, текст*, письм*, задач*, сообщени*, комментари*, документ*, стать*, 文件, 文档, 邮件, 内容, 评论, 问题"
)
POINTING = Phrases(
    "this, these, following, below, here, here's, attached, вот, это*, эту, ниже, следующ*, 这, 以下, 下面"
)
READING = Phrases(
    "summari*, translate, proofread, explain, rewrite, tl | dr, tldr, this |, following |, below |,"
    " переведи*, перескажи*, объясни*, 翻译, 总结, 解释"
)
OWN_RULES = Phrases("my rules, my preferences, our rules, remember, from now on, мои правила, запомни*, 记住")


def own_sentences(prompt: str) -> list[str]:
    """The sentences, in order. Somebody else's speech inside one is left as `"…"`."""
    return [sentence for line in own_lines(prompt) for sentence in sentences_of(line)]


def own_lines(prompt: str) -> list[str]:
    lines: list[str] = []
    in_output = False
    for line in _outside_blocks(disk.without_boms(prompt[:MAX_READ])):
        if in_output or not line.strip():
            in_output = in_output and bool(line.strip())
        elif line.startswith(DOCUMENT_STARTS):
            break
        elif _is_prose(line):
            typed, follows = _up_to_paste(_without_speech(line.strip()), is_first=not lines)
            lines.append(typed)
            if follows is DOCUMENT:  # it has paragraphs, so nothing tells where it ends
                break
            in_output = follows is OUTPUT
    return lines


def _outside_blocks(text: str) -> list[str]:
    """The lines outside fences, tags and quotations of several lines, less the blank ones that follow a colon."""
    lines: list[str] = []
    closer = ""
    for line in text.splitlines():
        if closer:
            closer = "" if closer in line else closer
            continue
        before, closer = _opened_block(line)
        if before.strip() or closer or line.strip() or not (lines and lines[-1].rstrip().endswith(COLONS)):
            lines += [before.rstrip().rstrip(":："), ""] if closer else [before]
    return lines


def _opened_block(line: str) -> tuple[str, str]:
    """What stands before a block that the line leaves open, and what will close it; else the line and nothing."""
    for fence in ("```", "~~~", '"""'):
        if line.count(fence) % 2:
            return line.partition(fence)[0], fence
    before, bracket, rest = line.partition("<")
    name = rest.partition(">")[0].partition(" ")[0]
    if bracket and ">" in rest and name.replace("-", "_").isidentifier():
        if f"</{name}>" in rest:
            return before + rest.rpartition(f"</{name}>")[2], ""
        if not before.strip() or not rest.partition(">")[2].strip():
            return before, f"</{name}>"
    if line.count('"') % 2 and (line.startswith('"') or ' "' in line):
        return line.rpartition('"')[0], '"'
    return line, ""


def _is_prose(line: str) -> bool:
    bare = line.lstrip()
    label = bare.replace("[", ":").partition(":")[0].lower()
    is_logged = label != bare.lower() and " " not in label and label.endswith(LOG_LEVELS)
    is_stamped = bare[:2].isdigit() and bare.lstrip("0123456789")[:1] in (":", "/", "-")
    return not (line.startswith(NOT_PROSE) or bare.startswith((*NOT_PROSE, "#")) or is_logged or is_stamped)


def _without_speech(line: str) -> str:
    for opening, closing in QUOTES.items():
        kept, rest = "", line
        while opening != "`" and opening in rest:
            before, _, rest = rest.partition(opening)
            inside, _, rest = rest.partition(closing)
            is_speech = spaced_words(inside).replace(" |", "").count(" ") - 1 > LONGEST_NAME
            kept += before + opening + ("…" if is_speech else inside) + closing
        line = kept + rest
    return line


def _up_to_paste(line: str, is_first: bool) -> tuple[str, Phrases | None]:
    """The typed part of a line, and what it announces: OUTPUT, a DOCUMENT or nothing."""
    head, colon, rest = (line.replace("：", ": ") + " ").partition(": ")
    announces = line.endswith(COLONS)
    if colon and rest.strip() and (kind := _announced(sentences_of(head)[-1:], is_inline=True)):
        return head, kind
    if announces:
        return line, _announced(sentences_of(line)[-1:], is_inline=False)
    spaced = spaced_words(line)
    is_about_text = READING.are_in(spaced) or (POINTING.are_in(spaced) and DOCUMENT.are_in(spaced))
    return line, DOCUMENT if is_first and is_about_text else None  # as in `cat FILE | claude -p "Summarise this"`


def _announced(lead: list[str], is_inline: bool) -> Phrases | None:
    spaced = spaced_words("".join(lead))
    if OWN_RULES.are_in(spaced):
        return None
    if OUTPUT.are_in(spaced):
        return OUTPUT
    signs = (SPEECH, DOCUMENT, READING) if is_inline else (SPEECH, DOCUMENT, READING, POINTING)
    return DOCUMENT if any(sign.are_in(spaced) for sign in signs) else None


def sentences_of(line: str) -> list[str]:
    """A line's sentences, without a list's bullet. None ends inside quotation marks."""
    sentences, start, closing = [], 0, ""
    for at, character in enumerate(line):
        if closing:
            closing = "" if character == closing else closing
        elif character in QUOTES:
            closing = QUOTES[character]
        elif character in "。！？" or (character in ".!?" and _ends_sentence(line, at)):
            sentences.append(line[start : at + 1])
            start = at + 1
    bare = [sentence.strip().lstrip("-*• ") for sentence in (*sentences, line[start:])]
    return [sentence for sentence in bare if 0 < len(sentence) <= MAX_SENTENCE and not sentence[:-1].isdigit()]


def _ends_sentence(line: str, at: int) -> bool:
    return line[at + 1 : at + 2] == " " and not line.endswith(("e.g", "i.e", " vs"), 0, at)
