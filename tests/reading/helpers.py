"""The files in `inputs/` are invented, in the shapes of real exports. Their right values are model-labelled."""

import io
import json
import zipfile
from pathlib import Path

from django.core.management import call_command

from memory.files import Source
from memory.files.preview import turns_in
from memory.files.read import PLACING, read_items
from memory.models import MemoryUnit

INPUTS = Path(__file__).parent / "inputs"


def run(*arguments):
    out = io.StringIO()
    call_command("hindsight_retain", "b", *map(str, arguments), "--json", stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


def facts():
    return MemoryUnit.objects.facts().order_by("mentioned_at", "position")


def turns(name, data, **options):
    """How a file is read, with no database."""
    source = Source(name, io.BytesIO(data.encode() if isinstance(data, str) else data), **options)
    items = ({key: value for key, value in item.items() if key not in PLACING} for item in read_items(source))
    return [turn for item in items for turn in turns_in(item)]


def said(name, data, **options):
    return [(turn.speaker, turn.text) for turn in turns(name, data, **options)]


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def pdf_of(page):
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R"
        " /Resources << /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
        f"<< /Length {len(page)} >>\nstream\n{page}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{value}\nendobj\n" for number, value in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n"
