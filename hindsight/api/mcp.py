"""The MCP endpoints: one for all the banks of a key, and one for each bank. The tools are in `tools/`."""

from django.http import HttpRequest, HttpResponse

from hindsight.api.tools import registry
from hindsight.api.wire import parse_json

DEFAULT_BANK = "default"


def view(request: HttpRequest, bank_id: str | None = None) -> HttpResponse:
    """The gate has checked the key against a bank in the URL. Each call checks it against the bank that it uses."""
    if request.body:
        parse_json(request.body)  # For its limits.
    connection_bank = bank_id or request.headers.get("X-Bank-Id", "").strip() or DEFAULT_BANK
    request.hindsight_bank_id = connection_bank  # type: ignore[attr-defined]
    return (registry.one_bank if bank_id else registry.all_banks)(request)
