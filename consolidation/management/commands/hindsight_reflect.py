import json
import re
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from consolidation.api import reflect
from consolidation.reflect.answers import CITATION
from memory.errors import BadReply, InvalidInput
from memory.inputs.scope import DEFAULT_TAG_MODE, TAG_MODES
from memory.management.base import HindsightCommand


class Command(HindsightCommand):
    help = "Answer a question from a bank: reasoned with an LLM, or as a digest of quotations without one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("bank")
        parser.add_argument("query")
        parser.add_argument("--tag", action="append", dest="tags", metavar="TAG", help="may be repeated")
        parser.add_argument(
            "--tags-match", default=DEFAULT_TAG_MODE, metavar="MODE", help=", ".join(TAG_MODES)
        )
        parser.add_argument("--budget", default="low", help="how far to search: low (default), mid or high")
        parser.add_argument("--max-tokens", type=int, default=4096, help="of the answer (default: 4096)")
        parser.add_argument(
            "--as-of", metavar="TIME", help="only what had been said by then, as it stood then"
        )
        parser.add_argument("--schema", type=Path, metavar="FILE", help="answer in this JSON Schema's form")
        self.add_json_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = {name: options[name] for name in ("tags", "tags_match", "budget", "max_tokens", "as_of")}
        schema = read_schema(options["schema"]) if options["schema"] else None
        answer = reflect(options["bank"], options["query"], response_schema=schema, **chosen)
        based_on = answer.based_on
        sources = {f"m{n}": memory.text for n, memory in enumerate(based_on.memories, 1)}
        sources |= {f"p{n}": f"Mental model: {m.name}" for n, m in enumerate(based_on.mental_models, 1)}
        cited = {label for _, labels in CITATION.findall(answer.text) for label in re.findall(r"\w+", labels)}
        notes = [f"[{label}] {' '.join(text.split())}" for label, text in sources.items() if label in cited]
        text = "\n".join([answer.text, "", *notes]).rstrip()
        if answer.structured_output is not None:
            text = json.dumps(answer.structured_output, indent=2, ensure_ascii=False)
        listed = {
            "memories": based_on.memories,
            "mental_models": [{"id": model.slug, "name": model.name} for model in based_on.mental_models],
            "directives": [{"id": directive.pk, "name": directive.name} for directive in based_on.directives],
        }
        self.report({**vars(answer), "based_on": listed}, text)
        if answer.structured_output_error:
            raise BadReply(f"No answer in the schema's form. {answer.structured_output_error}")


def read_schema(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InvalidInput(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not JSON: {error}.") from None
