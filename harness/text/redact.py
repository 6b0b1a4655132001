"""Take secrets out of text before it is stored or shown. Linear in the text; `re` is loaded only for a candidate.

The search runs over a copy with one byte per character, so what is found there has the same place in the text.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from re import Match

    Spans = Iterator[tuple[int, int]]

MARK = "[REDACTED]"
WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
WORD_MASK = bytes([119 if byte in WORD else 32 for byte in range(256)])  # `w` inside a word, else a space
SHORTEST_TOKEN = 20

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
WORDS = (b"pass", b"pwd", b"secret", b"token", b"key", b"auth", b"credential", b"sig")
STRONG = ("password", "passwd", "passphrase", "secret", "apikey", "sshpass")
KINDS_OF_KEY = "api access secret private signing encryption master license account auth client subscription".split()
SUFFIXES = "prod production dev staging test live base value old new b64 base64 data".split()
NOT_SECRETS = (
    b"true false yes no on off null nil none undefined str string text bytes int number bool boolean any required"
    b" optional await new not lambda function flag option argument is to and or for with if in inherit write read"
).split()

QUOTED = rb"""\\"(.*?)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'"""
VALUE = rb"(?:" + QUOTED + rb"""|["']?((?:[^\s"'`\\&;,]|[&;,](?![\s"']|$|[\w.-]{1,40}[ ]?[=:]))+))"""
BARE = 5  # the group of a value without quotes, after a separator's
MIXED = rb"(?=.*\d)(?=.*[A-Za-z])[^(\[]{6,}$"
SEPARATOR = rb"""(?:\\?["'])?\]?(?:(?:: ?(?:str|string))?[ \t]*(?::=|=>|\?=|=(?![=~])|:(?!:))[ \t]*|>| is |[ \t]+)"""
REFERENCE = rb"\$[{(]|\$[A-Za-z_]+\w?$|\$[A-Z_0-9]+$|\{|<|%[s({]|\[|\(|[*.]{3}|[|>][-+]?$|\\"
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
    data = text.encode("ascii", "replace")
    lower, mask = data.lower(), data.translate(WORD_MASK)
    spans = [*_key_blocks(data), *_tokens(data, mask), *_urls(data), *_named(data, lower, mask), *_forms(data, lower)]
    return sorted(spans)


def redact(text: str) -> str:
    parts: list[str] = []
    done = 0
    for start, end in secret_spans(text):
        if start > done or not parts:
            parts += [text[done:start], MARK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _match(pattern: bytes, data: bytes, start: int = 0, limit: int = 1 << 40) -> Match[bytes] | None:
    import re

    return re.compile(pattern).match(data, start, start + limit)


def _places(data: bytes, marker: bytes) -> Iterator[int]:
    at = data.find(marker)
    while at >= 0:
        yield at
        at = data.find(marker, at + len(marker))


def _word_end(mask: bytes, at: int, limit: int = 1 << 40) -> int:
    end = mask.find(b" ", at, at + limit)
    return end if end >= 0 else min(len(mask), at + limit)


def _looks_random(value: bytes) -> bool:
    """Unlike the words of a name, a random stretch mixes digits in, or keeps changing case."""
    for part in value[:200].replace(b"-", b"_").split(b"_"):
        if len(part) >= 8 and not part.isalpha():
            return True
    capitals = sum(65 <= byte <= 90 for byte in value[:200])
    return len(value) >= 16 and capitals * 3 >= len(value[:200]) and not (value.isupper() and b"_" in value)


def _key_blocks(data: bytes) -> Spans:
    end = 0
    for at in _places(data, b"PRIVATE KEY"):
        if at >= end and b"BEGIN " in data[max(0, at - 24) : at]:
            start = at + _heading_length(data[at : at + 30])
            # Without its last line, as in cut-off output, the block is as long as it looks like one.
            body = _match(rb"(?:[\w\s+/=\\:,.\"'>#]|-(?!--))*", data, start)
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
        start, end = _past_escape(data, start), _word_end(mask, start)
        word = data[start:end]
        if _is_vendors(word) or (word[:2] == b"AA" and len(word) > 32 and before[-9:-1].isdigit()):  # or Telegram's
            yield start, end
            continue
        for at in (head, start):
            found = data.startswith(DOTTED, at) and _looks_random(word) and _match(rb"[\w-]+(?:\.[\w-]+)+", data, at)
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
    prefix = next(each for each in PREFIXES if word.startswith(each))
    rest = word[len(prefix) :]
    return _looks_random(rest) or (len(rest) >= SHORTEST_TOKEN and rest.isalpha() and prefix not in PLAIN_PREFIXES)


def _urls(data: bytes) -> Spans:
    for at in _places(data, b"://"):
        rest = data[at + 3 : at + 400]
        if b"@" in rest:
            found = _match(rb"""[^\s:/"']*:(?!\d+[/?,])([^\s"']+?)@[^\s@/"']*(?![^\s/"'])|(\w{20,})@""", rest)
            if found and not _match(REFERENCE, found[1] or found[2]) and not (found[1] or b"").startswith(b"/"):
                start, end = found.span(found.lastindex or 0)
                yield at + 3 + start, at + 3 + end


def _forms(data: bytes, lower: bytes) -> Spans:
    for marker, pattern in [form for form in FORMS if form[0] in lower]:
        end = 0
        for at in _places(lower, marker):
            found = _match(b"(?i)" + pattern, data, at) if at >= end else None
            if found:
                start, end = found.span(found.lastindex or 0)
                if start < end and not _match(REFERENCE, data[start:end]):
                    yield start, end


def _named(data: bytes, lower: bytes, mask: bytes) -> Spans:
    """Values of secret-like names: assignments, JSON and YAML, flags, headers and query strings."""
    strengths: dict[bytes, int] = {}
    for word in [word for word in WORDS if word in lower]:
        done = 0
        for at in _places(lower, word):
            if at < done:
                continue
            done = _word_end(mask, at, 64)
            name = data[max(mask.rfind(b" ", max(0, at - 64), at) + 1, at - 64) : done]
            if name not in strengths:
                strengths[name] = _strength(name.decode())
            if strengths[name] and _may_be_assigned(name, data[done : done + 40]):
                if data.endswith(b"${", 0, done - len(name)):
                    continue
                start, end = _value(data, done, name, strengths[name] > 1)
                if start < end:
                    done = end
                    yield start, end


def _may_be_assigned(name: bytes, rest: bytes) -> bool:
    """A quick look, which spares prose that only mentions a password."""
    if rest.lstrip(b"\\\"'] \t").startswith((b"=", b":", b">", b"?=")):
        return True
    words = rest.replace(b" is ", b" ", 1).split(None, 1)
    if rest[:1] not in b" \t" or not words or name.lower() == b"pass":
        return False
    return name[:1] == b"-" or not words[0].rstrip(b".,:;)").isalpha()


def _strength(name: str) -> int:
    """2 for a name that holds a secret, 1 for one that may (`token` in a parser, `KEY` of a map), else 0."""
    spaced = "".join(
        [f" {each}" if each.isupper() and last.islower() else each for last, each in zip(" " + name, name)]
    )
    words = spaced.lower().replace("_", " ").replace("-", " ").rstrip("0123456789 ").split()
    while len(words) > 1 and words[-1] in SUFFIXES:
        words.pop()
    before, last = ["", "", *words][-2:]
    if last.endswith(STRONG) or (last == "key" and before in KINDS_OF_KEY):
        return 2
    if last.endswith("token") or last in ("pass", "pwd", "auth", "credential", "credentials"):
        return (
            2
            if (name.isupper() and name not in ("PWD", "PASS") and last != "auth") or before in (*KINDS_OF_KEY, "db")
            else 1
        )
    if last.endswith("key"):
        return int(
            "pub" not in before + last and before not in ("cache", "primary") and (name.isupper() or len(last) > 8)
        )
    return int(last == "authorization" or name in ("sig", "X-Amz-Signature", "X-Goog-Signature"))


def _value(data: bytes, at: int, name: bytes, is_strong: bool) -> tuple[int, int]:
    """Where the secret after a name stands; an empty span if what follows is code, prose or a placeholder."""
    pattern = b"(" + SEPARATOR + b")" + VALUE
    found = _match(pattern, data, at, 300)  # enough to judge by, and it keeps a row of near misses linear
    if found and found.lastindex == BARE and data[found.start(BARE) - 1] in b"\"'":
        found = _match(pattern, data, at)  # the closing quote may be further on
    if not found:
        return 0, 0
    start, end = found.span(found.lastindex or 0)
    sign, value, is_quoted = found[1].strip(b"\\\"']"), data[start:end], found.lastindex != BARE
    if sign == b">":  # XML
        value, closing, _ = value.partition(b"</")
        return start, start + len(value) * bool(closing and not _match(REFERENCE, value))
    if len(value) < 3 or value.lower().rstrip(b".)") in NOT_SECRETS or _match(REFERENCE, value):
        return 0, 0
    is_mixed = bool(_match(MIXED, value[:200]))
    if not is_strong and (b" " in value or value[:1] in b"/~." or not (is_mixed or _looks_random(value))):
        return 0, 0
    if sign.strip() in (b"", b"is"):
        is_secret = not value.startswith(b"-") and (name.startswith(b"-") or is_mixed or (is_quoted and name.isupper()))
    else:
        is_secret = is_quoted or not _is_code(value, name, sign, data[end : end + 2])
    if not is_secret or is_quoted:
        return start, end if is_secret else 0
    end = (_match(pattern, data, at) or found).end()
    return start, start + len(data[start:end].rstrip(b")]}"))


def _is_code(value: bytes, name: bytes, sign: bytes, after: bytes) -> bool:
    """Whether a value without quotes is an expression, a type or prose, not a literal."""
    if _match(rb"[!*&@+-]*[A-Za-z_][\w.:?>-]*(?:[(\[<]|!\()", value):
        return True
    if name.startswith(b"-") or (sign == b"=" and name.isupper() and after[:1] != b","):
        return False
    if not _match(rb"[!*&]?[A-Za-z_]+\d?(?:\??\.[A-Za-z_]\w*)*[)\]}:!?.]*$|[A-Za-z]+(?:_[A-Za-z]+\d*)+[)\]}]*$", value):
        return False
    if any(word in value.lower() for word in WORDS) and not value[-1:].isdigit():
        return name.upper() != name or not value.islower() or not value.isalpha()
    if value.isalnum() and not value.isalpha():  # hunter2
        return False
    # A plain word is a value in `name=word`, and where it ends a line of YAML.
    ends_line = after[:1] in b"\r\n\\" or after == b" #"
    is_word = value.isalpha() and (value.islower() or value.istitle())
    return not is_word or not (after[:1] != b"," if sign == b"=" else sign.strip() == b":" and ends_line)
