"""The details that keep two statements from being merged, whatever a judge says."""

import pytest

from consolidation.changes.details import same_details


@pytest.mark.parametrize(
    "pair",
    [
        "Tom has two children. | Tom has three children.",
        "The firm has forty vans. | The firm has fifty vans.",
        "The sack holds 5 kg. | The sack holds 5 lb.",
        "The call is at 6 am. | The call is at 6 pm.",
        "It costs $1.50. | It costs €1.50.",
        "The freezer is at -5. | The freezer is at 5.",
        "The limit rose from 2 to 5. | The limit rose from 5 to 2.",
        "Use gate A. | Use gate B.",
        "Jon lives in Leeds. | John lives in Leeds.",
        "my friend ana sings | my friend anna sings",
        "Ann owes Bob. | Bob owes Ann.",
        "Ann is the lead. | Bea is the lead.",
        "Ann owes Bob 5 euros. | Bob now owes Ann 5 euros.",
        "It is due in March. | It is due in May.",
        "He likes tea. | She likes tea.",
        "Ann is the lead. | Ann was the lead.",
        "I eat meat. | I don't eat meat.",
    ],
)
def test_a_different_detail_is_never_left_to_the_model(pair):
    assert not same_details(*pair.split(" | "))


@pytest.mark.parametrize(
    "pair",
    [
        "Tom has two children. | Tom is a father of 2.",
        "The firm has 46 vans. | Forty-six vans belong to the firm.",
        "The lease ends on 30 June. | The lease expires on June 30.",
        "I don't drink alcohol. | I never touch alcohol.",
        "Sam reports to Julia. | Julia is Sam's manager.",
    ],
)
def test_other_words_for_the_same_details_are_left_to_the_judge(pair):
    assert same_details(*pair.split(" | "))
