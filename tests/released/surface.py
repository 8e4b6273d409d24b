"""The public surface of the code on the path, as plain data.

In a checkout of a release, `python -m tests.released.surface` prints its JSON file, which holds what its docs show.
"""

import dataclasses
import importlib
import inspect
import json
import os
import re
from pathlib import Path

import django
from django.apps import apps
from django.core.management import BaseCommand, get_commands, load_command_class
from django.urls import get_resolver

from memory.conf import Conf

MODULES = [
    "consolidation.api",
    "consolidation.models",
    "hindsight.embedded",
    "memory.api",
    "memory.errors",
    "memory.files",
    "memory.models",
    "memory.planning",
    "memory.providers.embeddings",
    "memory.providers.llm",
    "memory.signals",
    "memory.testing",
]
FUNCTIONS = ["memory.operations.runner.work", "memory.operations.tick.tick"]
PACKAGES = ["memory", "consolidation", "hindsight"]


def is_required(parameter):
    return parameter.default is parameter.empty and not parameter.kind.name.startswith("VAR")


def parameters(function):
    return [
        f"{name} {parameter.kind.name} {'required' if is_required(parameter) else 'optional'}"
        for name, parameter in inspect.signature(function).parameters.items()
    ]


def public_names(module):
    defined_here = [
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and not inspect.ismodule(value)
        and getattr(value, "__module__", module.__name__) in (module.__name__, "django.dispatch.dispatcher")
    ]
    return getattr(module, "__all__", [name for name in defined_here if not name.isupper()])


def routes(patterns, prefix=""):
    for pattern in patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, f"{prefix}{pattern.pattern}")
        elif "rest>" not in str(pattern.pattern):  # Those only refuse.
            yield re.sub("<.*?>", "<>", f"{prefix}{pattern.pattern}")


def surface():
    """`names` must all stay. `signatures` may only gain optional parameters."""
    values = {}
    for module in map(importlib.import_module, MODULES):
        values |= {f"{module.__name__}.{name}": getattr(module, name) for name in public_names(module)}
    for path in FUNCTIONS:
        module, _, name = path.rpartition(".")
        values[path] = getattr(importlib.import_module(module), name)
    names = [*values, *(f"setting HINDSIGHT_{name}" for name in Conf.__annotations__)]
    for path, value in values.items():
        if dataclasses.is_dataclass(value):
            names += [f"{path}.{field.name}" for field in dataclasses.fields(value)]
    for model in apps.get_models():
        if model._meta.app_label.startswith("hindsight"):
            names += [f"field {model._meta.label}.{field.name}" for field in model._meta.fields]
    common = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    for command, app in get_commands().items():
        if app in PACKAGES:
            actions = load_command_class(app, command).create_parser("", command)._actions
            own = [action for action in actions if action.dest not in common]
            names += [f"command {command} {flag}" for a in own for flag in a.option_strings or [a.dest]]
    names += [f"route {route}" for route in routes(get_resolver("hindsight.api.urls").url_patterns)]
    signatures = {path: parameters(value) for path, value in values.items() if inspect.isfunction(value)}
    return {"names": sorted(set(names)), "signatures": signatures}


def shown_in_docs(surface, root):
    """Every route, and the names that the user docs write as code. A model's field needs its model shown too."""
    pages = [root / "README.md", *(page for page in root.glob("docs/*.md") if page.stem != "architecture")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    words = set(re.findall(r"-*\w[\w-]*", " ".join(re.findall(r"```.*?```|`.*?`", text, re.DOTALL))))

    def is_shown(name):
        match name.split():
            case ["route", _]:
                return True
            case ["setting", setting]:
                return setting in words or setting.removeprefix("HINDSIGHT_") in words
            case ["command", command, argument]:
                return command in words and (argument in words or not argument.startswith("-"))
            case ["field", path]:
                return words.issuperset(path.split(".")[1:])
        return name.rpartition(".")[2] in words

    return {
        "names": [name for name in surface["names"] if is_shown(name)],
        "signatures": {path: each for path, each in surface["signatures"].items() if is_shown(path)},
    }


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "hindsight.settings"
    django.setup()
    print(json.dumps(shown_in_docs(surface(), Path.cwd()), indent=1, sort_keys=True))
