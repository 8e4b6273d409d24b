"""The judge that asks the LLM."""

from collections.abc import Sequence
from typing import Literal

from consolidation.changes.verdicts import Judgement, Verdict
from memory.errors import BadReply
from memory.providers.llm.calls import LLM
from memory.providers.llm.replies import Shape

PAIRS_PER_CALL = 30
SHOWN_LENGTH = 500
# A model's own figure for its confidence means little, so it says only whether it is sure.
SURE, UNSURE = 0.95, 0.6
INSTRUCTIONS = """\
Each pair is an earlier and a later statement from one memory. Say what the later does to the earlier.
"same": they say the same, and neither adds a detail.
"replaces": the later gives a new value for the same thing, so the earlier is no longer so.
"takes back": the later ends, finishes or withdraws the earlier, and gives no new value.
"both hold": anything else, such as another person or thing, an addition, a wish, an exception or a separate event.
Most pairs both hold. Answer for each. sure is false if the statements could be read another way."""
# A small model repeats the verdict that it is shown, so that is the harmless one.
FORM = '{"verdicts":[{"pair":"1","verdict":"both hold","sure":true}]}'


class Entry(Shape):
    pair: str
    verdict: Literal["same", "replaces", "takes back", "both hold"]
    sure: bool = False


class Entries(Shape):
    verdicts: list[Entry] = []


class LLMJudge:
    def __init__(self, bank_id: str) -> None:
        self.bank_id = bank_id

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        distinct = list(dict.fromkeys(pairs))  # A passage and a fact from it may have the same words.
        calls = (
            distinct[start : start + PAIRS_PER_CALL] for start in range(0, len(distinct), PAIRS_PER_CALL)
        )
        judged = {pair: each for shown in calls for pair, each in zip(shown, self.ask(shown), strict=True)}
        return [judged[pair] for pair in pairs]

    def ask(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """An outage is raised. Replies that cannot be used change nothing."""
        shown = [
            {"pair": str(number), "earlier": old[:SHOWN_LENGTH], "later": new[:SHOWN_LENGTH]}
            for number, (old, new) in enumerate(pairs, 1)
        ]
        try:
            reply = LLM(self.bank_id, "judge").ask_json(
                INSTRUCTIONS, {"pairs": shown}, Entries.read, schema=Entries.wire_schema(), form=FORM, tries=2
            )
        except BadReply:
            reply = Entries()
        said = {
            each.pair: Judgement(Verdict(each.verdict), SURE if each.sure else UNSURE)
            for each in reply.verdicts
        }
        return [said.get(each["pair"], Judgement(Verdict.BOTH_HOLD, SURE)) for each in shown]
