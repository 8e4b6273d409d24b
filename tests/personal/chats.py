def chat(*texts, ids=False):
    """Turns that alternate, the person's first."""
    return [
        {"role": ("user", "assistant")[number % 2], "content": text, **({"id": f"m{number}"} if ids else {})}
        for number, text in enumerate(texts)
    ]


def stored(memory):
    facts = memory.owner.facts().order_by("document", "position")
    return [fact.text.removeprefix(f"{fact.speaker}: ") for fact in facts]
