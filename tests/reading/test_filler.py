import pytest

from memory.text.filler import is_filler, without_filler


@pytest.mark.parametrize(
    "text",
    [
        "Let me look that up for you.",
        "That's wonderful! Let me know if you need anything else.",
        "Sounds good, thanks a lot!",
        "Hey Mel! Good to see you! How are you?",
        "Thanks, Ann.",
        "You're welcome! Feel free to reach out if you have any other questions.",
        "Got it.",
        "Hey Maria, great chatting with you again!",
        "Morning! Thanks for waiting.",
        "Thank you for the quick reply. I appreciate your patience.",
        "Thanks! Talk to you later!",
        "Okay, I'll keep you posted. See you soon!",
        "One moment, please.",
        "Is there anything else I can help you with today?",
        "Vielen Dank!",
        "Спасибо!",
        "👍",
    ],
)
def test_courtesy_is_filler(text):
    assert is_filler(text)
    assert is_filler(f"Bo: {text}", "Bo")


@pytest.mark.parametrize(
    "text",
    [
        "I need an aisle seat.",
        "Thanks, I moved to Oslo.",
        "Yes, 14.",
        "Yes, Berlin.",
        "Sorry, I work nights.",
        "I am not okay.",
        "It does not work.",
        "Understood. I will keep amounts as integers.",
        "我对花生过敏。",
    ],
)
def test_one_word_of_substance_keeps_a_sentence(text):
    assert not is_filler(text)


def test_courtesy_is_trimmed_from_around_a_fact():
    assert without_filler("Hi there! I moved to Oslo. Thanks a lot!") == "I moved to Oslo."
    assert without_filler("I moved.\nIt rains.") == "I moved.\nIt rains."
    assert without_filler("Thanks!") == ""
