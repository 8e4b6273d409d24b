from typing import Any

from django.core.management.base import CommandParser

from hindsight.models import APIKey
from memory.errors import InvalidInput, NotFound
from memory.inputs.values import clean_text
from memory.management.base import HindsightCommand

SHOWN = ("prefix", "name", "banks", "read_only", "rate_limit", "created_at", "last_used_at", "revoked_at")


def as_data(key: APIKey) -> dict[str, Any]:
    return {name: getattr(key, name) for name in SHOWN}


def as_line(key: APIKey) -> str:
    access = "revoked" if key.revoked_at else "read-only" if key.read_only else "read-write"
    limit = f", {key.rate_limit:,} requests a minute" if key.rate_limit else ""
    return f"{key}: {access}, {', '.join(key.banks) or 'all banks'}{limit}"


class Command(HindsightCommand):
    help = "Create, list and revoke the keys of the HTTP API and MCP."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["create", "list", "revoke"])
        parser.add_argument("key", nargs="?", help="for revoke: the key, or its prefix as `list` shows it")
        parser.add_argument("--name", default="", help="who or what uses the new key")
        parser.add_argument(
            "--bank", action="append", help="limit the new key to this bank; repeatable (default: all banks)"
        )
        parser.add_argument("--read-only", action="store_true", help="the new key cannot write")
        parser.add_argument(
            "--rate-limit", type=int, metavar="N", help="the new key's requests a minute (default: no limit)"
        )
        self.add_json_argument(parser)

    def handle(self, *args: Any, action: str, key: str | None, **options: Any) -> None:
        # `create acme` must not pass for a key that is limited to one bank.
        if (action == "revoke") != (key is not None):
            raise InvalidInput("Use `create [--bank BANK]`, `list` or `revoke KEY`.")
        wanted = {"name": options["name"], "banks": options["bank"], "read_only": options["read_only"]}
        wanted["rate_limit"] = options["rate_limit"]
        if action == "create":
            created, secret = APIKey.objects.issue(**wanted)
            text = f"Created {as_line(created)}. The key is shown only this once:\n{secret}"
            self.report({**as_data(created), "key": secret}, text)
        elif any(wanted.values()):
            raise InvalidInput("--name, --bank, --read-only and --rate-limit go only with `create`.")
        elif key is None:
            keys = APIKey.objects.order_by("created_at")
            self.report([as_data(one) for one in keys], "\n".join(map(as_line, keys)) or "There are no keys.")
        else:
            found = APIKey.objects.filter(prefix="_".join(clean_text(key).split("_")[:2]))
            found.revoke()
            if not (revoked := found.first()):
                raise NotFound("There is no such key. `hindsight_key list` shows their prefixes.")
            self.report(as_data(revoked), as_line(revoked))
