import base64
import random

import numpy as np
import pytest

from memory.kinds import Intent, Kind, classify, intents
from memory.kinds.network import BATCH, END_PIECES, pieces

ODD_TEXTS = [
    "",
    " ",
    "\n",
    "\x00",
    "\ud83d",
    "👍",
    "?",
    "[SEP]",
    "a" * 100_000,
    "so " * 100_000,
    "1,2;" * 5000,
]
OTHER_SCRIPTS = [
    "谢谢，请不要发货。",
    "Всегда отвечай кратко.",
    "شكرا جزيلا",
    "ありがとう",
    "Ευχαριστώ!",
    "धन्यवाद",
]


def test_no_texts_give_no_rows():
    assert classify([]).shape == (0, len(Kind))
    assert intents([]).shape == (0, len(Intent))


def test_any_text_gets_probabilities():
    kinds, asked = classify(ODD_TEXTS), intents(ODD_TEXTS)
    assert kinds.sum(axis=1) == pytest.approx(1)
    assert (kinds >= 0).all()
    assert ((asked >= 0) & (asked <= 1)).all()


@pytest.mark.parametrize("judge", [classify, intents])
def test_a_result_does_not_depend_on_the_batch(judge):
    rng = random.Random(0)
    words = ["I", "never", "you", "eat", "answer", "when", "did", "thanks", "cheese", "?", "."]
    texts = [" ".join(rng.choices(words, k=rng.randrange(30))) for _ in range(2 * BATCH + 3)]
    assert judge(texts) == pytest.approx(np.vstack([judge([text]) for text in texts]), abs=1e-4)


def test_only_the_ends_of_a_long_text_are_read():
    assert all(len(pieces(text)) <= 2 * END_PIECES for text in ODD_TEXTS)
    assert pieces("so " * 1000 + "when was it?")[-5:] == pieces("when was it?")[1:]


def test_other_scripts_are_statements_and_ask_for_nothing():
    assert (classify(OTHER_SCRIPTS)[:, Kind.STATEMENT] == 1).all()
    assert not intents(OTHER_SCRIPTS).any()


def test_encoded_bytes_are_statements():
    rng = random.Random(0)
    texts = [base64.b64encode(rng.randbytes(size)).decode() for size in range(9, 300, 7)]
    assert (classify(texts).argmax(axis=1) == Kind.STATEMENT).all()


def test_case_curly_quotes_and_emoji_change_nothing():
    plain, typed = classify(["I can't eat cheese.", "I CAN’T EAT CHEESE. 🧀"])
    assert typed == pytest.approx(plain, abs=1e-4)
