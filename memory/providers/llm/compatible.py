"""Any OpenAI-compatible chat endpoint. What one refuses is learned from its refusals, never from its URL."""

import json
import re
import time
from typing import Any

from memory.conf import conf
from memory.errors import Misconfigured, ProviderError, ProviderUnavailable
from memory.providers.llm import transport
from memory.providers.llm.contract import Declined, PromptTooLong, Provider, Reply, Request, ToolCall

# `max_tokens` goes first: a server that dislikes it says so, while Ollama does not list the other name.
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
FORMATS = ("json_schema", "json_object", None)
SMALLEST_LIMIT = 1024
TOO_LARGE = re.compile(r"too (large|big|high)|at most|less than|exceed|maximum|range|<=")
OUTPUT_LIMIT = re.compile(r"in the completion|output tokens")
OVERFLOW = re.compile(r"context.(length|size|window)|prompt is too long|too many tokens|input token count")
FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt")


class CompatibleProvider(Provider):
    def __init__(self) -> None:
        if not isinstance(conf.LLM_OPTIONS, dict):
            raise Misconfigured('HINDSIGHT_LLM_OPTIONS must be a JSON object, such as {"temperature": 0}.')
        self.options = dict(conf.LLM_OPTIONS)
        named = [name for name in LIMIT_NAMES if name in self.options]
        self.limit_name = named[0] if named else LIMIT_NAMES[0]
        self.may_swap = not named
        self.fixed_limit = self.options.pop(self.limit_name, None)
        if named and not (isinstance(self.fixed_limit, int) and self.fixed_limit > 0):
            raise Misconfigured(f"{self.limit_name} in HINDSIGHT_LLM_OPTIONS must be a positive integer.")
        self.ceiling = 2**31
        self.client = transport.client()

    def allowance(self, answer_tokens: int) -> int:
        return min(self.fixed_limit or super().allowance(answer_tokens), self.ceiling)

    def complete(self, request: Request) -> Reply:
        deadline = time.monotonic() + request.timeout
        create = self.client.chat.completions.with_streaming_response.create
        body = self.body(request)
        while (seconds := deadline - time.monotonic()) > 0:
            try:
                answer = transport.post(
                    create, seconds, model=conf.LLM_MODEL, messages=request.messages, extra_body=body
                )
            except transport.Rejected as refusal:
                if not self.adapt(body, refusal):
                    raise explain(refusal) from None
            else:
                self.remember(request, body)
                return read(answer)
        raise transport.out_of_time()

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {self.limit_name: request.max_tokens}
        if request.schema:
            step = min(max(self.format_step, request.format_step), len(FORMATS) - 1)
            body["response_format"] = response_format(FORMATS[step], request.schema)
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
        return {name: value for name, value in (body | self.options).items() if value is not None}

    def adapt(self, body: dict[str, Any], refusal: transport.Rejected) -> bool:
        """Change the one thing in `body` that was refused. No change can be undone, so the asking ends."""
        if refusal.status not in (400, 422):
            return False
        said = complaint(refusal.detail)
        name = next(name for name in LIMIT_NAMES if name in body)
        if (name in said or OUTPUT_LIMIT.search(said)) and TOO_LARGE.search(said):
            if body[name] <= SMALLEST_LIMIT:
                return False
            body[name] = max(body[name] // 2, SMALLEST_LIMIT)
            if not OVERFLOW.search(said):  # The room in a context window differs with every prompt.
                self.ceiling = body[name]
        elif name in said and name == LIMIT_NAMES[0] and self.may_swap:
            body[LIMIT_NAMES[1]] = body.pop(name)
        elif "response_format" in body and re.search(r"response.?format|schema|json.(object|mode)", said):
            if body.pop("response_format").get("type") == "json_schema":
                body["response_format"] = {"type": "json_object"}
        elif "tools" in body and re.search(r"tool|function", said):
            del body["tools"]
        elif refused := next((name for name in self.options if name in body and name in said), None):
            del body[refused]
        else:
            return False
        return True

    def remember(self, request: Request, accepted: dict[str, Any]) -> None:
        """Keep only changes that led to an answer, so that a misread refusal costs nothing later."""
        self.limit_name = next(name for name in LIMIT_NAMES if name in accepted)
        on_trial = request.format_step > self.format_step  # After prose. Only a valid reply proves it.
        if (
            request.schema
            and is_strict(request.schema)
            and not on_trial
            and "response_format" not in self.options
        ):
            step = FORMATS.index(accepted.get("response_format", {}).get("type"))
            self.format_step = max(self.format_step, step)
        dropped = {*self.options, *(["tools"] if request.tools else [])} - set(accepted)
        self.options = self.options | dict.fromkeys(dropped)


def is_strict(schema: dict[str, Any]) -> bool:
    """Whether the schema is closed, as ours are. A caller's own may be refused for what is in it."""
    complete = set(schema.get("required", ())) == set(schema.get("properties", ()))
    return complete and schema.get("additionalProperties") is False


def response_format(kind: str | None, schema: dict[str, Any]) -> dict[str, Any] | None:
    if kind == "json_schema":
        return {"type": kind, kind: {"name": "reply", "schema": schema, "strict": is_strict(schema)}}
    return {"type": kind} if kind else None


def complaint(detail: str) -> str:
    """A refusal without the copy of the request that validation errors carry, which names every parameter."""
    try:
        kept = json.loads(detail, object_hook=lambda found: {**found, "input": None, "body": None})
    except (ValueError, RecursionError):
        return detail.lower()
    return json.dumps(kept).lower()


def explain(refusal: transport.Rejected) -> ProviderError:
    refusal.log()
    if refusal.status == 413 or OVERFLOW.search(complaint(refusal.detail)):
        return PromptTooLong("The prompt is longer than the model's context window.")
    if FILTERED.search(complaint(refusal.detail)):
        return Declined("The model service's content filter declined the text.")
    return refusal


def read(answer: dict[str, Any]) -> Reply:
    try:
        choice = answer["choices"][0]
        message = choice.get("message") or {}
        text = message.get("content")
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        calls = [tool_call(call["function"]) for call in message.get("tool_calls") or []]
        usage = {name: n for name, n in (answer.get("usage") or {}).items() if isinstance(n, int) and n > 0}
        reason = str(choice.get("finish_reason")).lower()
    except (LookupError, TypeError, AttributeError):
        raise transport.Unanswered("The model service's answer is not a chat completion.") from None
    if reason in ("error", "abort"):
        raise ProviderUnavailable("The model service failed part of the way through its answer.")
    used, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if used:  # Some services count hidden reasoning in the total alone.
        written = max(written or 0, usage.get("total_tokens", 0) - used)
    return Reply(
        text=text if isinstance(text, str) else None,
        tool_calls=calls,
        cut_off=reason in ("length", "max_tokens", "model_length"),
        refused=bool(message.get("refusal")) or reason.startswith(("content_filter", "refusal")),
        input_tokens=used,
        output_tokens=written,
    )


def tool_call(function: dict[str, Any]) -> ToolCall:
    arguments = function.get("arguments")
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            arguments = None
    return ToolCall(str(function.get("name")), arguments if isinstance(arguments, dict) else {})
