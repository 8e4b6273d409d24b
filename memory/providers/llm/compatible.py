"""Any OpenAI-compatible chat endpoint. What one refuses is learned from its refusals, never from its URL."""

import functools
import json
import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from memory.conf import conf
from memory.errors import BadReply, Misconfigured, ProviderError, ProviderUnavailable
from memory.providers.llm import transport
from memory.providers.llm.contract import Declined, PromptTooLong, Provider, Reply, Request, ToolCall

# `max_tokens` goes first: a server that dislikes it says so, while Ollama does not list the other name.
LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
EFFORT = "reasoning_effort"
SMALLEST_LIMIT = 1024
KINDS_REMEMBERED = 256
TOO_LARGE = re.compile(r"too (large|big|high)|at most|less than|exceed|maximum|range|<=")
OUTPUT_LIMIT = re.compile(r"in the completion|output tokens")
OVERFLOW = re.compile(r"context.(length|size|window)|prompt is too long|too many tokens|input token count")
PER_MINUTE = re.compile(r"\(tpm\): limit (\d+)")
FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt|moderation|request blocked")
MALFORMED = re.compile(r"(json_validate|tool_use|output_parse)_failed")  # Groq checks the model's output.
LASTING = re.compile(r"support|available|allowed|permitted|enabled|unknown|unrecogni|requires|invalid.schema")
ECHOES = ("input", "body", "failed_generation", "flagged_input")
# Ollama cuts a prompt to its window, or to half of it, give or take two tokens.
CUT_LENGTHS = frozenset(2**power + off for power in range(11, 21) for off in range(-2, 3))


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
        self.url = transport.endpoint("chat/completions")
        self._lessons: Callable[[str], dict[str, Any]] = functools.lru_cache(KINDS_REMEMBERED)(
            lambda kind: {}
        )

    def lessons(self, request: Request) -> dict[str, Any]:
        """The fields to change in calls with this schema and these tools. None leaves a field out."""
        return self._lessons(repr((request.schema, request.tools)))

    def allowance(self, answer_tokens: int) -> int:
        return min(self.fixed_limit or super().allowance(answer_tokens), self.ceiling)

    def complete(self, request: Request) -> Reply:
        deadline = time.monotonic() + request.timeout
        fields = self.fields(request)
        learned: dict[str, Any] = {}
        while (seconds := deadline - time.monotonic()) > 0:
            fields = {name: value for name, value in fields.items() if value is not None}
            body = {"model": conf.LLM_MODEL, "messages": request.messages, **fields}
            try:
                answer = transport.post(self.url, body, seconds)
            except transport.Rejected as refusal:
                said = complaint(refusal.detail)
                if MALFORMED.search(said):
                    return Reply(fault=BadReply("The model's reply is not in the form that was asked for."))
                if not (change := self.adapt(fields, refusal.status, said)):
                    raise explain(refusal, request) from None
                fields |= change
                if change.keys().isdisjoint(LIMIT_NAMES) and (refusal.status == 422 or LASTING.search(said)):
                    learned |= change
            else:  # Only changes that led to an answer are kept, so a misread refusal costs nothing later.
                self.limit_name = next(name for name in LIMIT_NAMES if name in fields)
                if not request.format_step:
                    self.lessons(request).update(learned)
                return unless_cut(read(answer), request, answer.get("system_fingerprint"))
        raise transport.out_of_time()

    def answered(self, request: Request) -> None:
        if request.format_step:
            self.lessons(request)["response_format"] = self.fields(request)["response_format"]

    def fields(self, request: Request) -> dict[str, Any]:
        fields: dict[str, Any] = {self.limit_name: request.max_tokens}
        if schema := request.schema:
            named = {"name": "reply", "schema": schema, "strict": is_strict(schema)}
            fields["response_format"] = {"type": "json_schema", "json_schema": named}
        if request.tools:
            fields["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
        fields |= self.options | self.lessons(request)
        for _ in range(request.format_step):
            fields["response_format"] = looser(fields["response_format"])
        return fields

    def adapt(self, fields: dict[str, Any], status: int, said: str) -> dict[str, Any]:
        """The change that a refusal calls for, if any. None is made twice, so the asking ends."""
        name = next(name for name in LIMIT_NAMES if name in fields)
        halved = {name: max(fields[name] // 2, SMALLEST_LIMIT)} if fields[name] > SMALLEST_LIMIT else {}
        about_tools = "tools" in fields and re.search(r"tool|function", said)
        if PER_MINUTE.search(said):  # The output limit counts against a minute's tokens, used or not.
            return halved
        if status == 404 and about_tools and "no endpoints" in said:  # OpenRouter.
            return {"tools": None}
        if status not in (400, 422):
            return {}
        if (name in said or OUTPUT_LIMIT.search(said)) and TOO_LARGE.search(said):
            if halved and not OVERFLOW.search(said):  # The room in a window differs with every prompt.
                self.ceiling = halved[name]
            return halved
        if OVERFLOW.search(said):
            return {}
        if name in said and name == LIMIT_NAMES[0] and self.may_swap:
            return {name: None, LIMIT_NAMES[1]: fields[name]}
        if "response_format" in fields and re.search(r"response.?format|schema|json.(object|mode)", said):
            return {"response_format": looser(fields["response_format"])}
        if "tools" in fields and EFFORT in said:  # Some of OpenAI's models take tools only with no reasoning.
            if fields.get(EFFORT) == "none":
                return {"tools": None, EFFORT: self.options.get(EFFORT)}
            if about_tools:
                return {EFFORT: "none"}
        if about_tools:
            return {"tools": None}
        return next(({name: None} for name in self.options if name in fields and name in said), {})


def is_strict(schema: Any) -> bool:
    """Whether every object in the schema is closed and has no optional key, as strict mode demands."""
    if not isinstance(schema, dict):
        return not isinstance(schema, list) or all(map(is_strict, schema))
    keys = schema.get("properties") or {}
    closed = schema.get("additionalProperties") is False and all(
        key in schema.get("required", ()) for key in keys
    )
    return (closed or not (keys or schema.get("type") == "object")) and all(map(is_strict, schema.values()))


def looser(response_format: dict[str, Any] | None) -> dict[str, Any] | None:
    return {"type": "json_object"} if response_format and "json_schema" in response_format else None


def complaint(detail: str) -> str:
    """A refusal without its copies of the request or the reply, in which any word may stand."""
    try:
        kept = json.loads(detail, object_hook=lambda found: {k: found[k] for k in found if k not in ECHOES})
    except (ValueError, RecursionError):
        return detail.lower()
    return json.dumps(kept).lower()


def explain(refusal: transport.Rejected, request: Request) -> ProviderError:
    refusal.log()
    said = complaint(refusal.detail)
    if limit := PER_MINUTE.search(said):
        message = f"The model service allows only {int(limit[1]):,} tokens a minute."
        if 2 * fewest_tokens(request) + SMALLEST_LIMIT > int(limit[1]):  # No wait would make room for it.
            return PromptTooLong(f"{message} The prompt needs more.")
        return ProviderUnavailable(message, 60)
    if refusal.status == 413 or OVERFLOW.search(said):
        return PromptTooLong("The prompt is longer than the model's context window.")
    if FILTERED.search(said):
        return Declined("The model service's content filter declined the text.")
    return refusal


def fewest_tokens(request: Request) -> int:
    """Tokenizers do not join words, and seldom a word and its punctuation."""
    runs = re.findall(r"[^\W_]+|[^\w\s]+", " ".join(message["content"] for message in request.messages))
    return len(runs) * 3 // 4


def unless_cut(reply: Reply, request: Request, fingerprint: Any) -> Reply:
    """Ollama drops the start of a long prompt, instructions and all. Only its count of tokens shows that."""
    used = reply.input_tokens or 0
    # No window is smaller than the smallest limit: a lower count leaves out what the service had cached.
    if SMALLEST_LIMIT <= used < fewest_tokens(request) or (
        fingerprint == "fp_ollama" and used in CUT_LENGTHS
    ):
        advice = "Give it a larger context window (for Ollama, OLLAMA_CONTEXT_LENGTH)."
        return replace(
            reply, fault=PromptTooLong(f"The model read only {used:,} tokens of the prompt. {advice}")
        )
    return reply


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
