"""How a bank answers: its mission, disposition and directives, which its owner wrote and so are instructions."""

from django.db.models import Q

from consolidation.models import Directive
from consolidation.reflect.answers import Question

# For the values 1, 2, 4 and 5. The middle of each scale adds nothing.
TRAITS = {
    "skepticism": (
        "Take the memories at face value.",
        "Trust the memories unless they conflict.",
        "Point out claims that rest on a single source.",
        "Doubt every claim that is not corroborated, and say what is unproven.",
    ),
    "literalism": (
        "Read between the lines freely, and say what is implied.",
        "Draw likely inferences.",
        "Stay close to the wording, and mark any inference as one.",
        "Keep to exactly what was said, and infer nothing.",
    ),
    "empathy": (
        "Be detached, and leave feelings out.",
        "Be matter-of-fact.",
        "Take people's feelings into account.",
        "Be warm, and give great weight to how people feel.",
    ),
}


def directives_for(question: Question) -> list[Directive]:
    active = Directive.objects.filter(bank=question.bank, is_active=True)
    if not question.apply_all_directives:
        named = named_tags(question)  # One shared tag is not enough: the others may be another person's.
        active = active.filter(Q(tags__contained_by=named) | Q(question.scope.tagged(), tags__overlap=named))
    return list(active.order_by("-priority", "created_at"))


def named_tags(question: Question) -> list[str]:
    tags, nodes = list(question.scope.tags), list(question.scope.tag_groups)
    for node in nodes:
        tags += node.get("tags", [])
        nodes += node.get("and", []) + node.get("or", [])
    return tags


def voice(question: Question, directives: list[Directive]) -> str:
    bank = question.bank
    lines = [f"Your mission: {bank.mission}"] if bank.mission else []
    for trait, sentences in TRAITS.items():
        if sentence := dict(zip((1, 2, 4, 5), sentences, strict=True)).get(getattr(bank, trait)):
            lines.append(sentence)
    if directives:
        lines.append("Always follow these directives. The earlier wins a conflict.")
        lines += [f"- {directive.name}: {directive.content}" for directive in directives]
    return "\n".join(lines)
