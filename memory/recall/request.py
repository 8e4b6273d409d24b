"""What is asked, picked out of a message or a chat as it came."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from memory.conversations.injected import without_injected
from memory.conversations.messages import is_message, turns_of
from memory.errors import InvalidInput
from memory.inputs.values import clean_text, parse_text, quoted
from memory.kinds import Kind, classify
from memory.text.roles import ASSISTANT, MACHINE_ROLES
from memory.text.sentences import sentences
from memory.text.words import count_tokens

Asked = str | Sequence[Mapping[str, Any]]

MAX_CHARACTERS = 10_000
# A question stands at the start or at the end of what is pasted with it, so a long text keeps both.
KEPT_START = 2000
FIRST_SENTENCES, LAST_SENTENCES = 10, 30
# A message up to this length is all request. The model reads no more than these, whatever the length.
ASK_TOKENS, SETTING_TOKENS = 64, 96
SETTING_MESSAGES = 4
CHARACTERS_PER_TOKEN = 4
QUESTION_MARKS = ("?", "？", "؟")  # The model of kinds reads only English.
JSON_OPENING = re.compile(r'\{\s*"')
MAX_JSON_OBJECTS = 10


@dataclass(frozen=True)
class Request:
    ask: str  # Empty if nothing is asked.
    setting: str  # Some of the rest of a long message, and of the messages before it.
    text: str  # All the words, whichever of them the model reads.


def parse_request(query: Any) -> Request:
    message, earlier = last_message(query)
    request = read_message(message)
    return Request(
        request.ask, fitted([request.setting, earlier], SETTING_TOKENS), f"{request.text}\n{earlier}"
    )


def last_message(query: Any) -> tuple[str, str]:
    """Of a chat, the person's last message and some of what was said before it. Plain text is that message."""
    if not isinstance(query, list | tuple):
        return parse_text(query, "The query", required=False), ""
    if strays := [message for message in query if not is_message(message)]:
        raise InvalidInput(
            f"The query must be text, or messages that have a `role`; got {quoted(strays[0])}."
        )
    turns = (
        turn for message in reversed(query) for turn in turns_of(message) if turn.role not in MACHINE_ROLES
    )
    last = next((turn.text for turn in turns if turn.role != ASSISTANT), "")
    # The assistant's come last, or its long replies would take all the room.
    earlier = sorted(islice(turns, SETTING_MESSAGES), key=lambda turn: turn.role == ASSISTANT)
    texts = (without_injected(turn.text[:MAX_CHARACTERS]) for turn in earlier)
    return clean_text(last), clean_text(fitted(texts, SETTING_TOKENS))


def read_message(text: str) -> Request:
    if len(text) > MAX_CHARACTERS:
        text = f"{text[:KEPT_START]}\n{text[KEPT_START - MAX_CHARACTERS :]}"
    words = without_json(without_injected(text)).strip() or text.strip()
    if count_tokens(words) <= ASK_TOKENS and words == text.strip():
        return Request(words, "", words)
    parts = list(dict.fromkeys(sentences(words)))
    del parts[FIRST_SENTENCES:-LAST_SENTENCES]
    asking = classify(parts)[:, Kind.REQUEST]
    asks = [n for n, part in enumerate(parts) if asking[n] > 0.5 or part.endswith(QUESTION_MARKS)]
    # What was pasted may ask things too, so those that stand nearest to either end go first.
    asks.sort(key=lambda n: (min(n, len(parts) - 1 - n), -n))
    ask = fitted([parts[n] for n in asks] or sorted(parts, key=len)[-1:], ASK_TOKENS)
    rest = (part.removeprefix(ask) for part in parts if part not in ask)
    return Request(ask, fitted(rest, SETTING_TOKENS), f"{ask}\n{words}")


def fitted(texts: Iterable[str], tokens: int) -> str:
    return "\n".join(filter(None, texts))[: CHARACTERS_PER_TOKEN * tokens].strip()


def without_json(text: str) -> str:
    """With each JSON object replaced by those of its strings that are words, not ids or dates."""
    kept, at = [], 0
    for _ in range(MAX_JSON_OBJECTS):
        if not (opening := JSON_OPENING.search(text, at)):
            break
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
            kept += [text[at : opening.start()], *filter(is_prose, strings(value))]
        except (ValueError, RecursionError):
            end = opening.end()
            kept.append(text[at:end])
        at = end
    return clean_text("\n".join([*kept, text[at:]]))


def is_prose(text: str) -> bool:
    """Some scripts have no spaces, and a message may be one word."""
    return " " in text or not text.isascii() or text.endswith(QUESTION_MARKS)


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
