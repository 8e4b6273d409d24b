"""Telling greetings, thanks and acknowledgements from sentences that say something.

A sentence is filler if it has a word of courtesy, and otherwise only words that name nothing. One number, name
or plain noun is enough to keep it: missed filler costs less than a missed fact.
"""

import re
from functools import lru_cache

from memory.text.roles import MACHINE_ROLES, role_of_speaker
from memory.text.words import STOP_WORDS, fold

# Longer text is not looked at, which keeps the test cheap enough for every candidate of a recall.
MAX_FILLER_LENGTH = 240

_COURTESY = frozenset(
    """hi hello hey hiya greetings bye goodbye goodnight cheers regards sincerely welcome thanks thank thx ty
    appreciate appreciated please sorry apologies apologize apologise ok okay alright sure yes yeah yep yup nope
    absolutely certainly definitely exactly indeed totally noted understood gotcha agreed great good nice cool
    awesome wonderful perfect excellent fantastic amazing lovely brilliant wow oh ah aw hmm haha lol glad pleasure
    congrats congratulations luck worries let help helps helpful assist hope hesitate moment sounds
    hallo danke bitte tschuss gerne ja hola gracias vale adios bonjour salut merci oui ciao grazie obrigado obrigada
    bedankt привет спасибо пожалуиста пока хорошо да ок 你好 谢谢 好的 再见 不客气 ありがとう""".split()  # noqa: SIM905
)
_EMPTY = STOP_WORDS | frozenset(
    """know need needs anything something everything else further look looking check checking see take care lot
    much many really right away now today day morning afternoon evening night soon later talk hear hearing
    happy feel free ask asking question questions reach out problem course got get way well best kind warm wishes
    thing things second sec minute one give find think try work works fine go going ahead back come sharing
    letting telling assistance anytime always like want wait hold dear news idea point makes sense quick up
    chatting talking vielen schon sehr muchas beaucoup mille большое""".split()  # noqa: SIM905
)
_STOCK_PHRASE = re.compile(
    r"(?:no|got it|will do|done|no problem|of course|take care|(?:that )?makes sense|i see|you too"
    r"|(?:talk|speak)(?: to you)? (?:soon|later)"
    r"|(?:yeah |ok |okay )?(?:i )?(?:will )?(?:definitely )?keep (?:you|me) posted"
    r"|see you(?: soon| later)?|(?:best|warm) wishes|best|how are you(?: doing)?(?: today)?|on it"
    r"|(?:is there )?anything else|vielen dank|morning|afternoon|evening"
    r"|(?:(?:many )?thanks|thank you|i (?:really )?appreciate)(?: so much| very much| a lot| again)?(?: for)?"
    r"(?: all)?(?: the| your| that)?(?: quick| prompt| kind)? (?:waiting|patience|reply|response|answer|explaining"
    r"|explanation|advice|tips|tip|suggestions|suggestion|support|feedback|info|information|update|clarifying|understanding"
    r"|time|reaching out|getting back to me|contacting us|getting in touch)"
    r"|i (?:will )?(?:check|look)(?: into)?(?: that| this| it)?(?: up)?(?: for you)?(?: now)?)"
)
_KNOWN = _COURTESY | _EMPTY | frozenset(re.findall("[a-z]+", _STOCK_PHRASE.pattern))
# "I work nights, sorry" and "I need help" have only such words, and say something all the same.
_ABOUT_ONESELF = re.compile(
    r"\b(?:i|we|he|she|they) (?:work|need|like|want|go|feel|got|take)\b|\bnot?\b (?!pro|wor|tha)"
)
_ADDRESSED = re.compile(
    r"(?:, |(?<=\b[Hh]i) |(?<=\b[Hh]ey) |(?<=\b[Hh]ello) |(?<=\b[Tt]hanks) |(?<=\b[Tt]hank you) )"
    r"[A-Z][a-z]+(?=[,.!?]|$)"
)
_CALLS_SOMEONE = re.compile(r"(?i)\b(?:hi|hey|hello|thanks?|bye|congrats|congratulations|cheers|welcome)\b")
_SENTENCE_GAP = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
# A sign-off and the few short lines under it, or the name beside it.
_SIGNATURE = re.compile(
    r"(?:^|\n|(?<=[.!?]) )"
    r"(?:(?i:(?:best|kind|warm|many)? ?(?:regards|wishes|thanks)|best|cheers|sincerely|yours \w+|--)"
    r"(?:[, ]*(?:\n+[^\n]{0,60}[^\n.!?]){1,5}|, [A-Z]\w+(?: [A-Z]\w+)?\.?)|Sent from my \w+(?: \w+)?)\Z"
)
_CLITIC = re.compile(r"'(?:s|re|ve|ll|d|m)\b")


@lru_cache(maxsize=10_000)
def _is_filler_sentence(sentence: str) -> bool:
    if _CALLS_SOMEONE.search(sentence):
        sentence = _ADDRESSED.sub("", sentence)
    words = re.findall(r"\w+", _CLITIC.sub("", fold(sentence)).replace("don't hesitate", "hesitate"))
    phrase = " ".join(words)
    if not words or _STOCK_PHRASE.fullmatch(phrase):
        return True
    return (
        all(word in _COURTESY or word in _EMPTY for word in words)
        and (not _COURTESY.isdisjoint(words) or "feel free" in phrase)
        and not _ABOUT_ONESELF.search(phrase.replace("not hesitate", ""))
    )


def is_filler(text: str, speaker: str = "") -> bool:
    """Whether all of `text` is courtesy. The `speaker`'s name in front of it is passed over."""
    if len(text) > MAX_FILLER_LENGTH:
        return False
    said = text.removeprefix(f"{speaker}:") if speaker else text
    if any(
        word not in _KNOWN and word.isalpha() and word.islower() and word.isascii() for word in said.split()
    ):
        return False  # Most text ends here, at its first plain noun.
    return all(map(_is_filler_sentence, _SENTENCE_GAP.split(said.strip())))


@lru_cache(maxsize=10_000)  # Recall asks it of every candidate.
def is_junk(text: str, speaker: str) -> bool:
    """Filler, or a system prompt or tool result, which the first release stored as a fact."""
    return role_of_speaker(speaker) in MACHINE_ROLES or is_filler(text, speaker)


def without_filler(text: str) -> str:
    """`text` less its signature and its sentences of courtesy; empty if it has no others."""
    unsigned, signed = _SIGNATURE.subn("", text.strip())
    sentences = _SENTENCE_GAP.split(unsigned)
    kept = [sentence for sentence in sentences if sentence and not is_filler(sentence)]
    return text if len(kept) == len(sentences) and not signed else " ".join(kept)
