"""When two texts say the same thing, decided by rule.

Embeddings cannot decide it: "opens at six" lies as close to "shuts at six" as "closes at six" does. So two
texts are the same only if their words are, after case, articles, filler, contractions, number words, a few
synonyms and the order of trailing phrases are set aside. A missed merge costs less than a wrong one.
"""

import re

from memory.text.languages import without_grouping_commas
from memory.text.words import TOKEN, normalized

PUNCTUATION = frozenset(".;:\"“”'()。！–—-")
EXCLAMATION = re.compile(r"(?:\b!|!(?![a-z]))(?!=)")  # In "!=" and "!ready" it negates.
OPENER = re.compile(
    r"^(?:(?:reminder|note|fyi|remember|by the way|btw|again|as i said|as before)(?: that|[,:])\s+)+"
)
FILLER = {"a", "an", "the", "actually", "really", "indeed", "o'clock"}
PHRASE_STARTS = {"at", "on", "in", "from", "to", "by", "every", "each", "during"}
# With one of these, a phrase could belong to either of two clauses.
JOINS_CLAUSES = {"and", "or", "but", "not", "if", "when", "that", "which", "who", "than", "except", "because"}
NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen twenty"""
SYNONYMS = """closes shuts, close shut, starts begins, start begin, started began, ends finishes, ended finished,
buys purchases, buy purchase, bought purchased, needs requires, need require, likes enjoys, like enjoy,
lives resides, live reside, moved relocated, fixed repaired, chose selected, shop store, big large,
quick fast, phone telephone, every each, until till, % percent, and &"""
SAME_AS = {
    **{word: str(number) for number, word in enumerate(NUMBERS.split())},
    **{pair.split()[1]: pair.split()[0] for pair in SYNONYMS.split(",")},
}
REWRITTEN = {"a", *SAME_AS}
CONTRACTIONS = {
    r"\bcan't\b|\bcannot\b": "can not",
    r"\bwon't\b": "will not",
    r"n't\b": " not",
    r"'re\b": " are",
    r"'m\b": " am",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"\b(it|that|there)'s\b": r"\1 is",
    r"\b([ap])\.m\b": r"\1m",
    r"(?<=[a-z])-(?=\d)": " ",
    r"\B–(?=\d)": "-",
    r"(?<![a-z])a(?=\d)|(?<=\d)a(?![a-z])": "a_",  # In "A12" and "12A" it is no article.
}


def gist(text: str) -> str:
    """A normal form that texts share when they say the same."""
    text = re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹])", "^", text)  # Or the next line would make 102 of 10².
    text = normalized("NFKC", text).replace("’", "'").strip()
    text = without_grouping_commas(text)
    if not text.istitle() and not text.isupper():
        # "Gate A" and "Ann Store" are names. The mark keeps them from the articles and synonyms.
        text = re.sub(
            r"(?<=\w )[A-Z][a-z]*\b", lambda word: word[0] + "_" * (word[0].lower() in REWRITTEN), text
        )
    text = re.sub(r"(?<=\w)-(?![^\s\w]*\w)|(?<=\b[aA])(?=\W*$)", "_", text)  # So do "B-" and a final "a".
    # And the marks that give a number its unit or sign: 5 mW, 5', 5" and (500).
    text = re.sub(r"(?<=\d)( ?[a-z])(?=[A-Z])", r"\1_", text)
    text = re.sub(r"""(?<=\d)['"](?!\w)|\((?=[\d.,]+\))""", lambda mark: f" mark{ord(mark[0])} ", text)
    text = OPENER.sub("", text.casefold())
    for pattern, replacement in CONTRACTIONS.items():
        text = re.sub(pattern, replacement, text)
    tokens = [token for token in TOKEN.findall(EXCLAMATION.sub(" ", text)) if token not in PUNCTUATION]
    if tokens and tokens[0] in PHRASE_STARTS:  # "On Fridays, the ..." is "The ... on Fridays".
        cut = next((n for n, token in enumerate(tokens) if n > 1 and token in (",", "the", "we", "i")), 0)
        tokens = tokens[cut:] + tokens[:cut]
    phrases: list[list[str]] = [[]]
    for token in tokens:
        if token in PHRASE_STARTS:
            phrases.append([])
        if token not in FILLER and token != ",":
            phrases[-1].append(SAME_AS.get(token, token))
    head, *rest = phrases
    if JOINS_CLAUSES.isdisjoint(tokens) and len({phrase[0] for phrase in rest}) == len(rest):
        # Only phrases of time may move: "from Ann in Leeds to Bob" is not "from Ann to Bob in Leeds".
        rest.sort(key=lambda phrase: phrase if is_time(phrase) else [])
    return " ".join(word for phrase in (head, *rest) for word in phrase)


def is_time(phrase: list[str]) -> bool:
    return (
        len(phrase) > 1 and phrase[0] in ("at", "on", "every") and bool(re.search(r"^\d|days?$", phrase[1]))
    )
