from typing import Any

from django.core.management.base import CommandParser

from memory.api import Recalled, recall
from memory.inputs.scope import DEFAULT_TAG_MODE, FACT_TYPES, TAG_MODES
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Print the memories that best match a query."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("query")
        parser.add_argument("--tag", action="append", dest="tags", metavar="TAG", help="may be repeated")
        parser.add_argument(
            "--tags-match", default=DEFAULT_TAG_MODE, metavar="MODE", help=", ".join(TAG_MODES)
        )
        parser.add_argument(
            "--type", action="append", dest="types", metavar="TYPE", help=", ".join(FACT_TYPES)
        )
        parser.add_argument("--limit", type=int, default=10, help="most results (default: 10)")
        parser.add_argument(
            "--max-tokens", type=int, default=4096, help="of the results' text (default: 4096)"
        )
        parser.add_argument("--budget", default="mid", help="how deep to search: low, mid (default) or high")
        parser.add_argument("--query-timestamp", metavar="TIME", help='what "yesterday" is relative to')
        parser.add_argument(
            "--as-of", metavar="TIME", help="only what had been said by then, as it stood then"
        )
        parser.add_argument(
            "--min-relevance", type=float, default=0, metavar="0..1", help="leave out weaker matches"
        )
        parser.add_argument(
            "--prefer-observations", action="store_true", help="drop facts that a returned observation covers"
        )
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        names = "tags tags_match types limit max_tokens budget query_timestamp prefer_observations"
        names += " as_of min_relevance"
        found = recall(options["bank"], options["query"], **{name: options[name] for name in names.split()})
        lines = [describe(number, memory) for number, memory in enumerate(found.results, 1)]
        self.report(found, "\n".join([*(lines or ["No memories match."]), *found.notes]))


def describe(number: int, memory: Recalled) -> str:
    source = f"{memory.proof_count} sources" if memory.fact_type == "observation" else memory.document_id
    details = [
        memory.fact_type,
        f"{memory.mentioned_at:%Y-%m-%d}",
        source,
        f"replaced on {memory.superseded_at:%Y-%m-%d}" if memory.superseded_at else "",
        "weak match" if memory.weak else "",
        *(f"#{tag}" for tag in memory.tags),
    ]
    return f"{number:>2}. {' '.join(memory.text.split())}\n    {'  '.join(filter(None, details))}"
