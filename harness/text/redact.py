"""Take secrets out of text before it is stored or shown. Linear in the text; `re` is loaded only for a candidate.

The search runs over a copy with one byte per character, so what is found there has the same place in the text.
"""

from __future__ import annotations

from harness.text.named_secrets import named_values
from harness.text.scanning import REFERENCE, VALUE, looks_random, match_at, places, word_end
from harness.text.variables import variable_values
from harness.text.worded_secrets import worded_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Spans = Iterator[tuple[int, int]]

MARK = "[REDACTED]"
WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
WORD_MASK = bytes([119 if byte in WORD else 32 for byte in range(256)])  # `w` inside a word, else a space
SHORTEST_TOKEN = 20
EXAMPLE_WORDS = "example sample dummy placeholder your change replace redacted xxxx **** ... < insert".split()

# Tokens known by their start. What follows must look random, so `sk-learn-compatible-estimator` stays.
PREFIXES = tuple(
    b"sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- gldt- glrt- glcbt- gloas-"
    b" GR1348941 xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp- AIza GOCSPX- npm_ pypi- rubygems_ hf_ r8_ gsk_"
    b" xai- pplx- nvapi- csk- fw_ tvly- lsv2_ pcsk_ dop_v1_ doo_v1_ dor_v1_ dckr_pat_ dckr_oat_ shpat_ shpca_ shppa_"
    b" shpss_ sq0atp- sq0csp- EAAA lin_api_ ntn_ secret_ figd_ sbp_ sb_secret_ nfp_ vcp_ rnd_ re_ fo1_ fm2_ pul- dapi"
    b" glsa_ glc_ sntrys_ sntryu_ PMAK- NRAK- ATATT ATBB HRKU- LTAI AKCp key- xkeysib- tskey- pscale_ ops_ phx_ bkua_"
    b" CCIPAT_ CFPAT- pat-na1- pat-eu1- AGE-SECRET-KEY- ABSK".split()
)
PLAIN_PREFIXES = (b"secret_", b"key-", b"re_", b"ops_", b"fw_", b"dapi")  # these start ordinary names too
DOTTED = (b"eyJ", b"SG.", b"ya29.", b"hvs.", b"hvb.", b"dp.pt.", b"dp.st.", b"sk.eyJ", b"sl.")  # JWTs and the like

ARGUMENTS = rb"\b[^\n|;&]{0,200}?\s"
# A lower-case marker, and what stands from there on when a secret does. The secret is the last group that matched.
FORMS = (
    (b"authorization", rb"""authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:[a-z]{3,12} )([\w.~+/=:-]{6,})"""),
    (b"bearer ", rb"bearer (?=[\w.~+/-]{0,64}\d)([\w.~+/=-]{8,})"),
    (b"cookie", rb"""cookie(?:\\?["']?: ?\\?["']?| ["'])([\w.-]{1,64}=[^\n"'\\]+)"""),
    (b"identified ", rb"""identified (?:with \w+ )?by (?=\\?["'])""" + VALUE),
    (b"mysql", rb"mysql\w{0,8}" + ARGUMENTS + rb"(?-i:-p)" + VALUE),
    (b"mariadb", rb"mariadb" + ARGUMENTS + rb"(?-i:-p)" + VALUE),
    (b"sshpass -p", rb"sshpass -p ?" + VALUE),
    (b" login ", rb" login" + ARGUMENTS + rb"(?:-p|password) (?!=)" + VALUE),
    (b"mongo", rb"mongo\w{0,8}" + ARGUMENTS + rb"-p " + VALUE),
    (b"redis-cli", rb"redis-cli" + ARGUMENTS + rb"-a " + VALUE),
    (b"curl ", rb"""curl\b[^|;&]{0,400}?\s(?:-[a-z]{0,4}u ?|--user[ =])["']?[^\s:]{0,64}:([^\s"']+)"""),
    (b"hooks.slack.com/", rb"hooks\.slack\.com/\w+/([\w/]{20,})"),
    (b"/api/webhooks/", rb"/api/webhooks/\d+/([\w-]{20,})"),
)


def secret_spans(text: str) -> list[tuple[int, int]]:
    """Where secrets stand, by signs that are sure enough for the guard to act on."""
    data = text.encode("ascii", "replace")
    return sorted(_sure_spans(data, data.translate(WORD_MASK)))


def is_example(value: str) -> bool:
    """Whether what has the shape of a secret says that it only stands for one."""
    return any(word in value.lower() for word in EXAMPLE_WORDS)


def is_redacted(text: str) -> bool:
    """Whether something was taken out of it, here or by whatever printed it."""
    return MARK[:-1] in text.upper()


def likely_spans(text: str) -> list[tuple[int, int]]:
    """Those and the likely ones, in no order. In what is stored, a false find costs only a word."""
    data = text.encode("ascii", "replace")
    mask = data.translate(WORD_MASK)
    return [*_sure_spans(data, mask), *variable_values(data, mask), *worded_values(text)]


def redact(text: str) -> str:
    """The text without what looks like a secret. For a session's text, `workspace.redactor` knows more."""
    return marked(text, likely_spans(text))


def marked(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with MARK for each span, and one for spans that touch."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [text[done:start], MARK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _sure_spans(data: bytes, mask: bytes) -> list[tuple[int, int]]:
    lower = data.lower()
    named = named_values(data, lower, mask)
    return [*_key_blocks(data), *_tokens(data, mask), *_urls(data), *named, *_forms(data, lower)]


def _key_blocks(data: bytes) -> Spans:
    end = 0
    for at in places(data, b"PRIVATE KEY"):
        if at >= end and b"BEGIN " in data[max(0, at - 24) : at]:
            start = at + _heading_length(data[at : at + 30])
            # Without its last line, as in cut-off output, the block is as long as it looks like one.
            body = match_at(rb"(?:[\w\s+/=\\:,.\"'>#]|-(?!--))*", data, start)
            end = body.end() if body else start
            if end - start > 16:
                yield start, end


def _heading_length(rest: bytes) -> int:
    return len(rest) - len(rest[len(b"PRIVATE KEY") :].lstrip(b" BLOCK").lstrip(b"-"))


def _tokens(data: bytes, mask: bytes) -> Spans:
    end = 0
    while (start := mask.find(b"w" * SHORTEST_TOKEN, end)) >= 0:
        before = data[max(end, start - 80) : start]
        head = _past_escape(data, start - len(before) + len(before.rstrip(WORD + b".")))
        start, end = _past_escape(data, start), word_end(mask, start)
        word = data[start:end]
        if _is_vendors(word) or (word[:2] == b"AA" and len(word) > 32 and before[-9:-1].isdigit()):  # or Telegram's
            yield start, end
            continue
        for at in (head, start):
            found = data.startswith(DOTTED, at) and looks_random(word) and match_at(rb"[\w-]+(?:\.[\w-]+)+", data, at)
            if found:
                end = max(end, found.end())
                yield at, end
                break


def _past_escape(data: bytes, at: int) -> int:
    """A word that follows `\\n` in JSON, or `%3D` in a URL, starts after the escape."""
    return at + {b"\\": 1, b"%": 2}.get(data[at - 1 : at], 0)


def _is_vendors(word: bytes) -> bool:
    if word.startswith((b"AKIA", b"ASIA")):
        return len(word) == 20 and word.isalnum() and word.isupper()
    if not word.startswith(PREFIXES):
        return False
    prefix = next(known for known in PREFIXES if word.startswith(known))
    rest = word[len(prefix) :]
    return looks_random(rest) or (len(rest) >= SHORTEST_TOKEN and rest.isalpha() and prefix not in PLAIN_PREFIXES)


def _urls(data: bytes) -> Spans:
    for at in places(data, b"://"):
        rest = data[at + 3 : at + 400]
        if b"@" in rest:
            found = match_at(rb"""[^\s:/"']*:(?!\d+[/?,])([^\s"']+?)@[^\s@/"']*(?![^\s/"'])|(\w{20,})@""", rest)
            if found and not match_at(REFERENCE, found[1] or found[2]) and not (found[1] or b"").startswith(b"/"):
                start, end = found.span(found.lastindex or 0)
                yield at + 3 + start, at + 3 + end


def _forms(data: bytes, lower: bytes) -> Spans:
    for marker, pattern in [form for form in FORMS if form[0] in lower]:
        end = 0
        for at in places(lower, marker):
            found = match_at(b"(?i)" + pattern, data, at) if at >= end else None
            if found:
                start, end = found.span(found.lastindex or 0)
                if start < end and not match_at(REFERENCE, data[start:end]):
                    yield start, end
