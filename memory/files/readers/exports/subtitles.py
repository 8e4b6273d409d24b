"""WebVTT and SRT. A cue is what fits the screen, so cues are joined until a sentence ends."""

import html
import re
from collections.abc import Iterator

from memory.conversations.dialogue import label_of
from memory.files.records import Row, said
from memory.files.source import Source
from memory.text.sentences import ends_sentence

SRT_OPENING = re.compile(r"\s*+(?:\d+\s*\n)?\d\d?:\d\d:\d\d[,.]\d{1,3}\s*-->")
# A cue's times, and its number or name on the line above. Only the order of the cues is used.
# Someone may also say "10:30 --> 11:00", so times of two parts count only alone on their line.
TIMES = r" *\d+:\d+(?:[:.,][\d:.,]+[ \t]*-->.*|[ \t]*-->[ \t]*\d+:[\d:.,]*\d)"
CUE_HEADER = re.compile(rf"^(?:(?: *\d+|(?<=\n\n)(?!.*-->).+)\n)?{TIMES}\n", re.MULTILINE)
OTHER_TIMES = re.compile(r":\d\d?[:.,]\S{1,20}\s?-->|--> ?\d+:\d\d?[:.,]\d")
# The segments of a stream, joined, each have the file's header.
NO_CUE = re.compile(r"(?:\A|(?<=\n))\n(?:NOTE|STYLE|REGION|WEBVTT)\b(?:.*\n)(?:.+\n)*")
VOICE = re.compile(r"<v(?:\.[^\s>]+)? ([^>]+)>")
LATER_VOICE = re.compile(r"(?<=.)(?=<v[ .])")
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
SOUND = re.compile(r"\[[^\[\]]*\]|[♪ ]+")
# Captions mark that someone else speaks, without saying who.
NEW_VOICE = re.compile(r"(?:>>+|- (?=\D)|-(?=[^\W\d]))\s*")
ANY_LABEL = re.compile(r"([^:.!?]{1,60}): ")
# Automatic captions have no punctuation.
MAX_TURN = 2_000


def is_vtt(source: Source) -> bool:
    return source.head.lstrip().startswith("WEBVTT")


def is_srt(source: Source) -> bool:
    return bool(SRT_OPENING.match(source.head))


def read(source: Source) -> Iterator[Row]:
    speaker, text = "", ""
    for voice, words in spoken_lines(lines_of(source)):
        other_voice = voice == "" or voice not in (None, speaker)
        if text and (other_voice or ends_sentence(text) or len(text) > MAX_TURN):
            yield "", said(text, speaker)
            text = ""
        speaker, text = speaker if voice is None else voice, f"{text} {words}".strip()
    yield "", said(text, speaker)


def lines_of(source: Source) -> list[list[str]]:
    source.require_small("Split it.")
    text = "".join(line.rstrip() + "\n" for line in source.lines() if line != " \n").lstrip()
    header, *cues = CUE_HEADER.split(re.sub("[\u00a0\u202f]|&nbsp;|&#160;", " ", text))
    if header and not header.startswith("WEBVTT"):
        raise source.error(
            f"This cannot be read as {str(source.format).upper()}: it does not open with a cue."
        )
    if broken := sum(bool(OTHER_TIMES.search(line)) for part in (header, *cues) for line in part.split("\n")):
        raise source.error(f"{broken} of its {len(cues) + broken} cues have a time that cannot be read.")
    lines = (NO_CUE.sub("", cue).split("\n") for cue in cues)
    return [[part for line in cue if line for part in LATER_VOICE.split(line)] for cue in lines]


def spoken_lines(cues: list[list[str]]) -> Iterator[tuple[str | None, str]]:
    """Each line with its speaker: None where that goes on, and empty for another whose name is not given."""
    # Where nearly every cue opens with a label, as in Zoom's, even "iPad (2)" is a speaker.
    labelled = sum(bool(ANY_LABEL.match(lines[0])) for lines in cues if lines) > max(2, 0.8 * len(cues))
    rolling = any("<c>" in line for lines in cues for line in lines)  # Each cue shows the last line again.
    last = ""
    for lines in cues:
        for number, line in enumerate(lines):
            voice = html.unescape(tag[1]).strip() if (tag := VOICE.search(line)) else None
            words = html.unescape(MARKUP.sub("", line)).strip()
            repeated, last = rolling and words == last, words
            if mark := NEW_VOICE.match(words):
                voice, words = voice or "", words[mark.end() :]
            if not voice and (label := label_of(words)):
                voice, words = label.name, label.words
            elif not voice and labelled and not number and (prefix := ANY_LABEL.match(words)):
                voice, words = prefix[1], words[prefix.end() :]
            if voice or not (repeated or SOUND.fullmatch(words)):
                yield voice, words
