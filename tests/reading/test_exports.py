"""Each export gives its speakers, times and words, and nothing that its program wrote."""

import json

import pytest

from memory.errors import InvalidInput
from memory.models import Document, MemoryUnit
from memory.testing import drain
from tests.reading.helpers import INPUTS, facts, run, said, turns

# For each fact: when it was said (UTC), and its text, which opens with its speaker.
EXPORTS = {
    "chatgpt.json": [
        "2025-03-14 09:01 User: My balcony in Graz faces north. Which herbs would grow?",
        "2025-03-14 09:02 Assistant: Mint and chervil cope well with shade.",
        "2025-04-02 18:00 User: I restrung my cello yesterday.",
        "2025-04-02 18:01 Assistant: New strings need about a week to settle.",
    ],
    "claude-ai.json": [
        "2025-02-08 10:00 User: My kitchen stays at 17 degrees in winter.",
        "2025-02-08 10:00 Assistant: Then allow twelve hours for the first rise.",
    ],
    "claude-ai-b.json": [
        "2025-03-03 08:02 User: My rent is 1,510 a month.",
        "2025-03-03 08:02 User: The lease is attached.",
        "2025-03-03 08:02 The notice period is three months.",
        "2025-03-03 08:02 Assistant: A 3% rise on 1,510 is 45.30.",
    ],
    "claude-code.jsonl": [
        "2025-09-09 13:00 User: In this repo, money is always stored in cents.",
        "2025-09-09 13:00 Assistant: Understood. I will keep amounts as integers.",
    ],
    "claude-code-b.jsonl": [
        "2025-09-09 13:00 User: Invoices must round half to even.",
        "2025-09-09 13:00 User: Find where we round.",
        "2025-09-09 13:00 Assistant: Rounding happens in invoice.py, line 41.",
    ],
    "codex.jsonl": [
        "2025-10-20 15:00 User: Tide heights are in metres, never feet.",
        "2025-10-20 15:00 Assistant: I will label the axis in metres.",
    ],
    "slack.json": [
        "2025-01-21 09:00 Runa Eklund: I will be on call next week.",
        "2025-01-21 09:05 Teo Marchetti: I hold the key to the server room.",
    ],
    "slack-b": [
        "2025-01-22 10:00 Runa Eklund: Teo Marchetti owns backups & restores now.\n"
        "See the runbook (https://wiki.example.com/b) in #ops.",
        "2025-01-22 10:04 Teo Marchetti: I tested a restore yesterday; it took < 5 min.",
        "2025-01-22 11:00 Deploybot: Release 4.2 is live.",
    ],
    "whatsapp.txt": [
        "2025-03-14 09:05 Lotte Maas: I am allergic to walnuts.",
        "2025-03-14 09:07 Idris: I passed my driving test yesterday.",
        "2025-03-15 18:30 Lotte Maas: The cabin costs 240 for the weekend.",
    ],
    "telegram.json": [
        "2025-06-03 17:00 Yara: I sold my scooter.",
        "2025-06-03 17:02 Benedek: I bought a kayak.",
    ],
    "telegram-b.json": [
        "2025-06-04 06:05 Yara: Do not water plot B7.\nIt floods.",
        "2025-06-04 06:09 Oskar Lind: I am resigning as treasurer.",
        "2025-06-04 22:30 The gate sticks in wet weather.",
    ],
    "discord.json": [
        "2025-02-01 10:00 Quill: I own the laser cutter.",
        "2025-02-01 10:01 Fenn: I own the lathe.",
    ],
    "chat-sender.csv": [
        "2025-05-02 10:00 Noemi: I am moving to Bern.",
        "2025-05-02 10:01 Kasper: I am staying in Aarhus.",
    ],
    "meeting.vtt": [
        "2025-01-01 00:00 Hana Soler: I will send the budget on Monday.",
        "2025-01-01 00:00 Piers Oduya: I am against moving the office.",
        "2025-01-01 00:00 Hana Soler: Then we stay until spring.",
    ],
    "meeting-b.vtt": [
        "2025-01-01 00:00 Soler, Hana: I do not think we should renew the contract with Brill & Sons.",
        "2025-01-01 00:00 Piers Oduya: I will ask for two other quotes.",
    ],
    "interview.srt": [
        "2025-01-01 00:00 The mill was built in 1884.",
        "2025-01-01 00:00 It closed after the flood.",
    ],
    "mail-b.eml": [
        "2025-03-13 04:30 Søren Bækgaard: The worktop costs 1.250 € and the fitter is Jürgen.",
        "2025-03-13 04:30 Søren Bækgaard: Søren",
    ],
    "mail.mbox": [
        "2025-03-11 07:30 Greta Olin: The tiles arrive tomorrow.",
        "2025-03-11 07:30 Greta Olin: I will be on site from eight.",
        "2025-03-13 10:00 Ravi Dunn: I paid invoice 7731 today.",
    ],
    "mem0.json": ["2025-01-10 12:15 selma: Is vegetarian", "2025-01-11 12:15 selma: Dislikes olives"],
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_turns_and_a_rerun_adds_nothing(db, name):
    run(INPUTS / name, "--timestamp", "2025-01-01")

    assert [f"{fact.mentioned_at:%F %R} {fact.text}" for fact in facts()] == EXPORTS[name]
    assert all(fact.speaker == fact.text.rpartition(": ")[0] for fact in facts())
    again = run(INPUTS / name, "--timestamp", "2025-01-01")
    assert (again["facts_added"], again["passages_removed"]) == (0, 0)


@pytest.mark.parametrize("name", sorted(set(EXPORTS) - {"slack-b", "chat-sender.csv"}))
def test_an_export_is_recognised_without_its_name(name):
    data = (INPUTS / name).read_bytes()
    assert said("stdin", data) == said(name, data)


@pytest.mark.parametrize(
    ("name", "words", "day"),
    [
        ("chatgpt.json", "cello", "2025-04-01"),
        ("whatsapp.txt", "test", "2025-03-13"),
        ("mail.eml", "tiles", "2025-03-12"),
    ],
)
def test_relative_dates_count_from_the_turn(db, name, words, day):
    run(INPUTS / name)
    fact = facts().get(text__contains=words)
    assert f"{fact.occurred_start + (fact.occurred_end - fact.occurred_start) / 2:%F}" == day


def test_chatgpt_gives_the_branch_that_is_on_screen():
    def node(parent, role, text):
        content = {"content_type": "text", "parts": [text]}
        return {"parent": parent, "message": {"author": {"role": role}, "content": content}}

    mapping = {
        "root": {"parent": None, "message": None},
        "b": node("root", "user", "I have two cats."),
        "c": node("b", "assistant", "Two it is.【4†source】"),
        "a": node("root", "user", "I have ten cats."),
    }
    export = json.dumps([{"mapping": mapping, "current_node": "c"}])
    assert said("a.json", export) == [("User", "I have two cats."), ("Assistant", "Two it is.")]


@pytest.mark.parametrize("name", ["claude-code-b.jsonl", "codex.jsonl"])
def test_a_transcript_may_be_saved_as_one_array(name):
    lines = (INPUTS / name).read_text()
    assert said(name, json.dumps([json.loads(line) for line in lines.splitlines()], indent=1)) == said(
        name, lines
    )


def test_a_newer_export_at_another_path_adds_no_copies(db, tmp_path):
    run(INPUTS / "chatgpt.json")
    (tmp_path / "conversations.json").write_bytes((INPUTS / "chatgpt.json").read_bytes())
    assert run(tmp_path)["facts_added"] == 0
    assert Document.objects.count() == 2


def test_mem0_keeps_its_users_apart(db):
    run(INPUTS / "mem0-b.json")
    drain()
    assert [(fact.tags, f"{fact.mentioned_at:%F}") for fact in facts()] == [
        (["user:selma"], "2025-01-10"),
        (["user:hugo"], "2025-02-10"),
        (["user:hugo"], "2025-03-01"),
    ]
    assert not MemoryUnit.objects.observations().exists()


@pytest.mark.parametrize(
    ("header", "notice"),
    [
        ("3/14/25, 9:05\u202fPM - ", 'Jo changed the subject to "Trip: Oslo"'),
        ("14/03/2025, 21:05 - ", "Jo: <Media omitted>"),
        ("14.03.25, 21:05 - ", "Jo: Diese Nachricht wurde gelöscht"),
        ("14/3/25, 9:05 p.\xa0m. - ", "Jo: IMG-1.jpg (archivo adjunto)"),
        ("14-03-2025 21:05 - ", "Jo heeft de groepsnaam gewijzigd naar 'Reis: Oslo'"),
        ("2025-03-14, 9:05 p.m. - ", "You created group “Trip”"),
        ("2025/3/14 下午9:05 - ", "Jo: <省略影音内容>"),
        ("[25. 3. 14. 오후 9:05:00] ", "Jo: \u200e사진 생략됨"),
        ("[14.03.25, 21:05:00] ", "Trip: Nachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt."),
        ("\u200e[3/14/25, 9:05:00 PM] ", "Jo: \u200eimage omitted"),
    ],
)
def test_whatsapp_in_any_locale(header, notice):
    [turn] = turns("chat.txt", f"{header}{notice}\n{header}Jo Lind: Bring: rope\nand tape\n")
    assert (f"{turn.time:%F %R}", turn.speaker, turn.text) == (
        "2025-03-14 21:05",
        "Jo Lind",
        "Bring: rope\nand tape",
    )


def test_whatsapp_dates_that_read_both_ways_are_not_guessed():
    chat = "3/4/25, 09:05 - Jo: One\n3/5/25, 09:05 - Bo: Two\n"
    with pytest.raises(InvalidInput, match="--date-order"):
        turns("chat.txt", chat)
    assert f"{turns('chat.txt', chat, date_order='mdy')[0].time:%F}" == "2025-03-04"


HEADERS = "From: Ann Lee <ann@example.com>\nDate: Tue, 11 Mar 2025 08:30:00 +0100\nSubject: Re: Tiles\n"
HTML = "Content-Type: text/html\n\n<p>Go ahead.</p>"


@pytest.mark.parametrize(
    "rest",
    [
        "\nGo ahead.\n\nAm 10.03.2025 um 09:00 schrieb Bo:\n> Shall we?\n",
        "\nGo ahead.\n\n-----Original Message-----\nFrom: Bo\nSent: Monday\nTo: Ann\nSubject: Tiles\n\nShall we?",
        f"{HTML}<div>On 10 Mar 2025 at 09:00, Bo wrote:</div><blockquote>Shall we?</blockquote>",
        f"{HTML}<hr><div><b>From:</b> Bo<br><b>Sent:</b> Monday<br><b>To:</b> Ann</div><p>Shall we?</p>",
    ],
    ids=["quoted", "outlook", "html", "outlook html"],
)
def test_mail_gives_only_what_its_sender_wrote(rest):
    assert said("a.eml", HEADERS + rest) == [("Ann Lee", "Go ahead.")]


@pytest.mark.parametrize("rule", ["--", "-- ", "Sent from my phone"])
def test_mail_keeps_what_follows_a_signature_line(rule):
    kept = " ".join(
        text for _, text in said("a.eml", f"{HEADERS}\nGo ahead.\n{rule}\nThe door code is 4471.\n")
    )
    assert "Go ahead." in kept and "The door code is 4471." in kept


def test_an_attached_message_is_its_own_senders():
    inner = "From: Bo <bo@example.com>\nContent-Type: text/plain; charset=iso-8859-1\n\nIt’s €40.\n"
    parts = f"--x\n\nSee this.\n--x\nContent-Type: message/rfc822\n\n{inner}--x--\n"
    mail = f"{HEADERS}Content-Type: multipart/mixed; boundary=x\n\n{parts}".encode("cp1252")
    assert said("a.eml", mail) == [("Ann Lee", "See this."), ("Bo", "It’s €40.")]


def test_subtitles_part_at_each_voice():
    vtt = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>One.</v> <v Bo>Two and</v>\n\n00:02.000 --> 00:03.000\nthree.\n"
    assert said("a.vtt", vtt) == [("Ann", "One."), ("Bo", "Two and three.")]
    srt = "1\n00:00:01,000 --> 00:00:02,000\n[door slams]\n- <i>Why?</i>\n- It rains.\n"
    assert said("a.srt", srt) == [("", "Why?"), ("", "It rains.")]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.json", (INPUTS / "chatgpt.json").read_bytes()[:-40], "not valid JSON.*whole"),
        ("a.json", '[{"chat_messages": [{"text": "a"}]}]', "conversation 1: It has no 'sender'"),
        ("a.json", '{"threads": [{"posts": []}]}', "keys threads. Nested data(?!.*--field)"),
        ("a.eml", b"\xd0\xcf\x11\xe0\0", "Save it as EML"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "Save it as XLSX or CSV"),
    ],
    ids=["cut off", "key missing", "unknown shape", "msg", "xls"],
)
def test_what_cannot_be_read_names_its_cause(name, data, message):
    with pytest.raises(InvalidInput, match=message):
        turns(name, data)


@pytest.mark.parametrize("words", ["It moves\n10:30 --> 11:00 tomorrow.", "It moves 10:30 --> 11:00."])
def test_times_that_someone_says_are_no_cue(words):
    srt = f"1\n00:00:01,000\t-->\t00:00:02,000\n{words}\n"
    assert said("a.srt", srt) == [("", words.replace("\n", " "))]


def test_joined_segments_of_a_stream_keep_their_headers_out():
    segment = "WEBVTT\nX-TIMESTAMP-MAP=LOCAL:00:00:00.000,MPEGTS:0\n\n00:01.000 --> 00:02.000\n{}\n\n"
    assert said("a.vtt", segment.format("One.") + segment.format("Two.")) == [("", "One."), ("", "Two.")]


def test_a_blank_line_in_a_cue_loses_no_words_and_a_broken_time_is_refused():
    vtt = "WEBVTT\n\nNOTE by Ann\n\nintro\n00:01.000 --> 00:02.000 line:0\nIt leaks.\n\nIt drips.\n\nNOTE cut\nhere\n"
    assert said("a.vtt", vtt) == [("", "It leaks."), ("", "It drips.")]
    with pytest.raises(InvalidInput, match="1 of its 2 cues have a time that cannot be read"):
        said("a.vtt", vtt + "\n00:0x.000 --> 00:04.000\nIt stops.\n")
