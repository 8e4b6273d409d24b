"""Masking machine credentials in text that goes into a prompt or to a model service. The stored text stays."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

MASK = "[credential]"
BLANK = "\0"  # No stored text holds it.
# Bits for each character. Hexadecimal ids and hashes stay below 4, and words below about 4.3.
RANDOM_ENTROPY = 4.5
# Detectors of detect-secrets. Those that are left out match public values too, or need a file's quotes.
ISSUERS = (
    *("AWSKeyDetector", "AzureStorageKeyDetector", "DiscordBotTokenDetector", "GitHubTokenDetector"),
    *("GitLabTokenDetector", "JwtTokenDetector", "MailchimpDetector", "OpenAIDetector", "PypiTokenDetector"),
    *(
        "SendGridDetector",
        "SlackDetector",
        "SquareOAuthDetector",
        "StripeDetector",
        "TelegramBotTokenDetector",
    ),
)
# The detectors backtrack, so they are given a bounded run at a time.
RUN = re.compile(r"[\w.+/=:-]{20,500}", re.ASCII)
REST_OF_TOKEN = re.compile(r"(?:\.?[\w+/=-]++)*+", re.ASCII)
# No part of a URL's path, which often holds a random id.
MAYBE_RANDOM = re.compile(r"(?<![\w+/.-])(?!\d++/)[\w+-][\w+/-]{31,}+={0,2}", re.ASCII)
UNBROKEN = re.compile(r"[^\W_]{20}")
# Where the syntax around a value says that it is a credential. The library finds only a key's first line.
PLACES = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s:/@]{0,200}:(?P<value>[^\s/]{1,200})@",
        r"PRIVATE KEY(?: BLOCK)?-----(?P<value>(?:(?:\s|\\n)*+(?:[\w+/=]{16,}+|[\w+/=]++(?=(?:\s|\\n)*+-----)))++)",
        r"(?:Bearer|Authorization: (?:Basic|Token)) (?P<value>(?=[\w.+/-]{0,200}[\d=])[\w.+/=-]{16,}+)",
    )
]
ASSIGNMENT = re.compile(r"""[=:] ?\\?["']?(?=(?P<value>[^\s"'\\,;&<>()]{6,200}))""")
SECRET_NAME = re.compile(
    r"""(?P<joined>[\w-])?(?P<name>token|secret|passw(?:or)?d|(?:api|access|secret|private|auth)[ _-]?key)"""
    r"""(?P<quote>\\?["'])? ?\Z""",
    re.IGNORECASE,
)
NAME_LENGTH = 16
SHORTEST_IN_PROSE = 20

Span = tuple[int, int]


def masked(text: str) -> str:
    """`text` with a mask in place of each API token, private key and password in a URL or a setting."""
    return re.sub(f"{BLANK}+", MASK, blanked(text))


def blanked(text: str) -> str:
    """With a `BLANK` for each character of a credential, so that all else keeps its place."""
    placed = (found.span("value") for pattern in PLACES for found in pattern.finditer(text))
    tokens = [*issued(text), *random_looking(text)] if RUN.search(text) else []
    parts, done = [], 0
    for start, end in sorted([*placed, *assigned(text), *tokens]):
        parts += [text[done:start], BLANK * (end - max(start, done))]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def assigned(text: str) -> Iterator[Span]:
    """API_TOKEN=value and "password": "value". After a plain word and a colon, only a long value counts."""
    for found in ASSIGNMENT.finditer(text):
        if name := SECRET_NAME.search(text, max(found.start() - NAME_LENGTH, 0), found.start()):
            value = found["value"].rstrip(".")
            in_code = found[0].startswith("=") or name["joined"] or name["quote"]
            opaque = any(map(str.isdigit, value)) or name["name"].isupper() or found[0][-1] in "\"'"
            if opaque and (in_code or len(value) >= SHORTEST_IN_PROSE):
                yield found.start("value"), found.start("value") + len(value)


def issued(text: str) -> Iterator[Span]:
    """Tokens in the format of a known issuer. Some detectors match only a token's start."""
    end = 0
    for run in RUN.finditer(text):
        while found := issuers_pattern().search(text, max(run.start(), end), run.end()):
            end = REST_OF_TOKEN.match(text, found.end()).end()  # type: ignore[union-attr]
            yield found.start(), end


def random_looking(text: str) -> Iterator[Span]:
    for found in MAYBE_RANDOM.finditer(text):
        word = found[0]
        mixed = all(any(map(kind, word)) for kind in (str.isupper, str.islower, str.isdigit))
        if mixed and UNBROKEN.search(word) and entropy(word) > RANDOM_ENTROPY:
            yield found.span()


def entropy(word: str) -> float:
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    return Base64HighEntropyString().calculate_shannon_entropy(word)


@cache
def issuers_pattern() -> re.Pattern[str]:
    """The library is imported late: that takes a tenth of a second, and most text has no long run."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    by_type: dict[str, Any] = get_mapping_from_secret_type_to_class()
    detectors = {each.__name__: each for each in by_type.values()}
    patterns = (pattern.pattern for name in ISSUERS for pattern in detectors[name].denylist)
    return re.compile("|".join(patterns))
