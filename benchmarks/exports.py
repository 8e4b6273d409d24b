"""Memory and time of reading conversations, at one size and at ten times the turns.

    python -m benchmarks.exports [--megabytes MB] [--turns N]

The conversations are synthetic. The hash embedder stands in for the model, whose cost for a turn is fixed.
"""

import argparse
import io
import json
import random
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks import harness
from benchmarks.files_memory import measure
from memory.api import retain
from memory.files import Source, retain_files

RANDOM = random.Random(0)
WORDS = ["".join(RANDOM.choices("abdegiklmnoprstu", k=6)) for _ in range(5000)]
ROLES = ("user", "assistant")
START = datetime(2025, 1, 13)


def sentence(words=20):
    return f"I {' '.join(RANDOM.choices(WORDS, k=words))}."


def chatgpt_conversation(name, turns, words):
    mapping = {
        f"{name}-{turn}": {
            "parent": f"{name}-{turn - 1}" if turn else None,
            "children": [f"{name}-{turn + 1}"],
            "message": {
                "author": {"role": ROLES[turn % 2], "name": None, "metadata": {}},
                "create_time": START.timestamp() + turn,
                "content": {"content_type": "text", "parts": [sentence(words)]},
                "status": "finished_successfully",
                "recipient": "all",
            },
        }
        for turn in range(turns)
    }
    return {"id": str(name), "mapping": mapping, "current_node": f"{name}-{turns - 1}"}


def write_chatgpt(path, megabytes):
    with path.open("w") as file:
        while file.tell() < megabytes * 10**6:
            file.write(("," if file.tell() else "[") + json.dumps(chatgpt_conversation(file.tell(), 20, 120)))
        file.write("]")


def whatsapp(turns):
    times = (START + timedelta(minutes=turn) for turn in range(turns))
    return "".join(f"{time:%d/%m/%Y, %H:%M} - {'AB'[time.minute % 2]}nn: {sentence()}\n" for time in times)


def messages(turns):
    return [{"role": ROLES[turn % 2], "content": sentence()} for turn in range(turns)]


def retain_file(bank, text):
    retain_files(bank, [Source("upload", io.BytesIO(text.encode()))])


# For each shape: how to make a conversation of so many turns, and how to store it.
SHAPES = {
    "ChatGPT": (lambda turns: json.dumps([chatgpt_conversation(0, turns, 20)]), retain_file),
    "WhatsApp": (whatsapp, retain_file),
    "messages": (messages, retain),
    "JSON in one string": (lambda turns: json.dumps(messages(turns)), retain),
    "lines in one string": (
        lambda turns: "\n".join(f"{m['role'].title()}: {m['content']}" for m in messages(turns)),
        retain,
    ),
}


def seconds_to_store(shape, turns):
    """Of this process's CPU, which other work on the machine disturbs least."""
    make, store = SHAPES[shape]
    conversation, start = make(turns), time.process_time()
    store(f"bank-{list(SHAPES).index(shape)}-{turns}", conversation)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--megabytes", type=float, default=200, help="of the ChatGPT export to read and queue"
    )
    parser.add_argument("--turns", type=int, default=3000, help="of the one conversation to store")
    options = parser.parse_args()
    with (
        harness.scratch_database(EMBEDDING_MODEL=harness.HASH_EMBEDDER),
        tempfile.TemporaryDirectory() as folder,
    ):
        queued, stored, file = [], [], Path(folder, "conversations.json")
        for size in (options.megabytes / 10, options.megabytes):
            write_chatgpt(file, size)
            queued.append(
                {"file MB": size, **measure("hindsight_retain", f"export-{size}", file, "--background")}
            )
        for shape in SHAPES:
            _, small, large = (seconds_to_store(shape, n) for n in (10, options.turns // 10, options.turns))
            stored.append(
                {"shape": shape, "turns": options.turns, "CPU seconds": large, "times a tenth": large / small}
            )
    harness.report("A ChatGPT export, read and queued", queued)
    harness.report("One conversation, stored", stored)


if __name__ == "__main__":
    main()
