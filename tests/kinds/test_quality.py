"""The shipped weights, on model-labelled examples that they were not trained on."""

import numpy as np
import pytest

from memory.kinds import Intent, Kind, classify, intents
from training.kinds.examples import written

HELD_OUT = written("test*")
SENTENCES = [example for example in HELD_OUT if example.kinds is not None]
QUERIES = [example for example in HELD_OUT if example.kinds is None]


def test_held_out_examples_are_not_trained_on():
    assert not {example.text.lower() for example in HELD_OUT} & {
        example.text.lower() for example in written()
    }


@pytest.mark.parametrize("kind", Kind, ids=lambda kind: kind.name)
def test_each_kind_is_found_and_seldom_wrongly(kind):
    shares = np.array([example.kinds[kind] for example in SENTENCES])
    found = classify([example.text for example in SENTENCES]).argmax(axis=1) == kind
    assert found[shares == 1].mean() >= 0.7
    assert (shares[found] > 0).mean() >= 0.7


@pytest.mark.parametrize("intent", Intent, ids=lambda intent: intent.name)
def test_each_intent_is_found_and_seldom_wrongly(intent):
    wanted = np.array([example.intents[intent] > 0 for example in QUERIES])
    found = intents([example.text for example in QUERIES])[:, intent] > 0.5
    assert found[wanted].mean() >= 0.7
    assert wanted[found].mean() >= 0.7


@pytest.mark.parametrize(
    ("text", "disclosed"),
    [
        ("As an asthmatic, which sports could I take up?", Kind.CONSTRAINT),
        ("I can't eat soy, so what should I order?", Kind.CONSTRAINT),
        ("As a retired teacher, how could I volunteer?", Kind.FACT),
        pytest.param(
            "Which roof rack fits my Volvo V60?",
            Kind.FACT,
            marks=pytest.mark.xfail(
                reason="A belonging that is only named in a question gets little weight."
            ),
        ),
        ("I bought a canoe yesterday, how should I store it?", Kind.EVENT),
    ],
)
def test_a_request_keeps_what_it_discloses(text, disclosed):
    [kinds] = classify([text])
    assert min(kinds[Kind.REQUEST], kinds[disclosed]) > 0.15


@pytest.mark.parametrize("courtesy", ["", "Thanks, ", "Hi! ", "Great, thank you. "])
def test_content_beside_a_courtesy_is_not_filler(courtesy):
    contents = [
        "do not ship order 8820",
        "the gate code is 1207",
        "only tetracycline",
        "Ines has the van on Friday",
    ]
    assert classify([courtesy + content for content in contents])[:, Kind.FILLER].max() < 0.3


def test_other_languages_in_latin_letters_are_statements():
    texts = [
        "Por favor, contesta siempre con frases cortas.",
        "Merci beaucoup, je serai là vendredi.",
        "Vielen Dank, die Rechnung ist bezahlt.",
        "Non usare mai le faccine.",
        "Ik heb geen auto meer.",
        "Proszę nie wysyłać zamówienia.",
    ]
    assert (classify(texts).argmax(axis=1) == Kind.STATEMENT).all()
