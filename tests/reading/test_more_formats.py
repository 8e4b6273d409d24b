"""Messenger, Google Chat, Zoom, Open WebUI, Notion, calendars, slides and books; and what is refused by name."""

import io
import json
import zipfile

import pytest
from django.core.management import CommandError

from memory.errors import InvalidInput
from memory.files import bundles
from tests.reading.helpers import INPUTS, facts, run, said, turns, zipped

NOTION_ID = "0123456789abcdef0123456789abcdef"


def dated(name, data=None, **options):
    read = turns(name, (INPUTS / name).read_bytes() if data is None else data, **options)
    return [(turn.time and f"{turn.time:%Y-%m-%d %H:%M}", turn.speaker, turn.text) for turn in read]


def lines(*values):
    return "\n".join(map(json.dumps, values))


def test_messenger_is_read_oldest_first_with_its_accents():
    assert dated("messenger-accents.json") == [
        ("2025-03-14 11:01", "Zoë Müller", "I moved to Malmö, the rent is €900."),
        ("2025-03-14 11:02", "Tam Reid", "I’ll bring the crème brûlée."),
    ]
    assert dated("messenger-photo.json") == [("2025-03-14 11:01", "Ines Brandt", "I am allergic to walnuts.")]


def test_an_encrypted_messenger_chat_leaves_out_notices():
    messages = [{"text": "Café at six."}, {"text": "Oops", "isUnsent": True}, {"text": "Liked a message"}]
    sent = {"senderName": "Zoë", "timestamp": 1741950060000}
    chat = {"participants": ["Zoë"], "messages": [sent | message for message in messages]}
    assert said("Zoë_1.json", json.dumps(chat)) == [("Zoë", "Café at six.")]


@pytest.mark.parametrize(
    "written",
    [
        "Friday, March 14, 2025 at 9:05:12\u202fAM UTC",
        "Friday, 14 March 2025 at 09:05:12 UTC",
        "Freitag, 14. März 2025 um 09:05:12 UTC",
        "vendredi 14 mars 2025 à 09:05:12 UTC",
        "viernes, 14 de marzo de 2025, 9:05:12 UTC",
    ],
)
def test_google_chat_in_any_language(written):
    chat = json.loads((INPUTS / "google-chat.json").read_text())
    chat["messages"][0]["created_date"] = written
    chat["messages"].append({"message_state": "DELETED"})
    assert dated("messages.json", json.dumps(chat)) == [
        ("2025-03-14 09:05", "Ines Brandt", "I am allergic to walnuts."),
        ("2025-03-14 09:07", "Tam Reid", "I passed my driving test yesterday."),
    ]


def test_a_takeout_leaves_out_its_account_data(db, tmp_path):
    files = {
        "Takeout/Google Chat/Groups/DM 1/messages.json": (INPUTS / "google-chat.json").read_bytes(),
        "Takeout/Google Chat/Groups/DM 1/group_info.json": '{"members": [{"name": "Tam Reid"}]}',
        "Takeout/Google Chat/Users/User 1/user_info.json": '{"user": {"name": "Tam Reid"}}',
        "Takeout/archive_browser.html": "<p>Your archive</p>",
    }
    assert run(zipped(tmp_path / "takeout.zip", files))["facts_added"] == 2


def test_zoom_gives_the_host_their_own_words():
    read = dated("zoom-chat-host.txt")
    assert len(read) == 5
    assert read[3] == (None, "Host", "I will send the slides on Friday.")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("2025-03-14 09.00.00 Sync/chat.txt", "09:05:00\t From  {} : {}\n"),
        ("2025-03-14 09.00.00 Sync/chat.txt", "09:05:00\t From  {}  to  Kai(Privately) : {}\n"),
        ("2025-03-14 09.00.00 Sync/chat.txt", "09:05:00 From {} To Everyone:\r\n\t{}\r\n"),
        ("2025-03-14 09.00.00 Sync/chat.txt", "09:05:00 Von {} an Alle:\n\t{}\n"),
        ("2025-03-14 09.00.00 Sync/captions.txt", "[{}] 09:05:00\n{}\n\n"),
        (
            "chat.txt",
            '2025-03-14 09:05:00 From {} to Kai (direct message):\n\tReplying to "So..."\n\t\n\t{}\n',
        ),
        ("GMT20250314-090000_RecordingnewChat.txt", "00:05:00\t{}:\t{}\n"),
    ],
)
def test_each_form_of_zoom_chat(name, line):
    spoken = [("Ines Brandt", "Note to self: bring nuts."), ("iPad (2)", "Room 4.")]
    chat = "".join(line.format(*turn) for turn in [*spoken, ("Kai", 'Reacted to "Room 4." with 👍')])
    assert dated(name, chat) == [("2025-03-14 09:05", *turn) for turn in spoken]


def test_open_webui_gives_the_branch_on_screen_without_reasoning():
    [saved] = json.loads((INPUTS / "open-webui.json").read_text())
    nodes = saved["chat"]["history"]["messages"]
    nodes["c"] = nodes["b"] | {"content": "A reply that was regenerated."}
    nodes["b"]["content"] = f'<details type="reasoning">\n> Hm.\n</details>\n{nodes["b"]["content"]}'
    assert dated("chats.json", json.dumps([saved])) == [
        ("2023-11-14 22:13", "User", "I bake rye bread every Sunday."),
        ("2023-11-14 22:13", "Assistant", "A rye loaf needs a longer proof."),
    ]


def test_notions_zip_of_zips(db):
    run(INPUTS / "notion-nested.zip")
    assert facts().get().text == "Depot hours: The depot shuts at six."


def test_zips_in_a_zip_share_its_limit(db, tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_UNPACKED_BYTES", 3000)
    inner = zipped(tmp_path / "inner.zip", {"a.txt": "word " * 400}).read_bytes()
    with pytest.raises(CommandError, match="unpacks to"):
        run(zipped(tmp_path / "outer.zip", {"1.zip": inner, "2.zip": inner}))


def test_a_notion_database_is_read_once_and_its_pages_are_dated(db, tmp_path):
    table = (INPUTS / "notion-table.csv").read_bytes()
    page = f"# Walk\n\nDate: December 2, 2024\n\n<aside>\nSee [the lake](Lake%20{NOTION_ID}.md).\n</aside>"
    files = {f"Log {NOTION_ID}.csv": table, f"Log {NOTION_ID}_all.csv": table, f"Walk {NOTION_ID}.md": page}
    run(zipped(tmp_path / "export.zip", files))
    assert [(fact.mentioned_at.day, fact.text) for fact in facts()] == [
        (1, "name: Morning walk; notes: Went round the lake"),
        (2, "Walk: Date: December 2, 2024"),
        (2, "Walk: See the lake."),
    ]


def test_a_range_of_dates_keeps_its_end():
    [turn] = turns("a.csv", 'Name,Date\nFair,"May 1, 2025 9:00 AM (GMT+2) → May 3, 2025"\n')
    assert turn.time.isoformat() == "2025-05-01T09:00:00+02:00"
    assert turn.text.endswith("May 3, 2025")


def test_a_calendar_gives_a_dated_fact_for_each_event(db):
    run(INPUTS / "calendar.ics")
    assert [(str(fact.occurred_start.date()), fact.text) for fact in facts()] == [
        (
            "2025-03-14",
            "Dentist, on 14 March 2025 at 09:30 UTC until 10:00. "
            "Bring the insurance card and ask about the crown on the lower left molar, which is loose.",
        ),
        ("2025-04-02", "Choir rehearsal, on 2 April 2025 at 18:00 UTC."),
    ]


def calendar(properties):
    return f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Choir\n{properties}\nEND:VEVENT\nEND:VCALENDAR\n"


@pytest.mark.parametrize(
    ("properties", "text"),
    [
        ("DTSTART;VALUE=DATE:20250402\nDTEND;VALUE=DATE:20250403", "Choir, on 2 April 2025."),
        ("DTSTART;VALUE=DATE:20250402\nDURATION:P3D", "Choir, from 2 April 2025 to 4 April 2025."),
        (
            "DTSTART;TZID=W. Europe Standard Time:20250402T180000\nSTATUS:CANCELLED\nLOCATION:Hall\\, Ghent",
            "Choir (cancelled), on 2 April 2025 at 18:00 CEST, at Hall, Ghent.",
        ),
        (
            "DTSTART:20250402\nRRULE:FREQ=MONTHLY;BYDAY=1WE;COUNT=3\nEXDATE;VALUE=DATE:20250507",
            "Choir, on 2 April 2025, repeating every month on the first Wednesday 3 times, but not on 7 May 2025.",
        ),
        (
            "DTSTART:20250402\nATTENDEE;CN=Ines:mailto:i@example.test\nDESCRIPTION:<p>Bring <b>tea</b></p>\n"
            "BEGIN:VALARM\nDESCRIPTION:Reminder\nEND:VALARM",
            "Choir, on 2 April 2025, with Ines. Bring tea",
        ),
    ],
)
def test_events_are_spelled_out(properties, text):
    assert said("stdin", calendar(properties)) == [("", text)]


@pytest.mark.parametrize("data", [calendar("DTSTART:soon"), calendar("DTSTART:20250402")[:-20]])
def test_a_broken_calendar_is_refused(data):
    with pytest.raises(InvalidInput, match=r"cannot be read|downloaded whole"):
        turns("a.ics", data)


def test_slides_are_read_under_their_titles():
    from pptx import Presentation

    deck, saved = Presentation(), io.BytesIO()
    for title, words in [("Depot", "It shuts at six."), ("Vans", "We have four.")]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, words
    deck.save(saved)
    assert [(turn.heading, turn.text) for turn in turns("a.pptx", saved.getvalue())] == [
        ("Depot", "It shuts at six."),
        ("Vans", "We have four."),
    ]


def test_a_book_is_read_under_its_title(tmp_path):
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
        "book.opf": '<package xmlns:dc="dc"><dc:title>Tides</dc:title><dc:language>en</dc:language>'
        '<item id="a" href="a.xhtml"/><itemref idref="a"/></package>',
        "a.xhtml": '<?xml version="1.0"?><html><body><h1>Neaps</h1><img src="a.png" alt=""/>'
        '<p>They are <a href="b.xhtml#c">weak</a>.</p></body></html>',
    }
    book = zipped(tmp_path / "a.epub", files)
    assert [(turn.heading, turn.text) for turn in turns("a.epub", book.read_bytes())] == [
        ("Tides > Neaps", "They are weak.")
    ]
    with zipfile.ZipFile(book, "a") as archive:
        archive.writestr("META-INF/rights.xml", "")
    with pytest.raises(InvalidInput, match="DRM"):
        turns("a.epub", book.read_bytes())


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ((INPUTS / "note.rtf").read_text(), "RTF"),
        ("BEGIN:VCARD\nFN:Ines\nEND:VCARD", "vCard"),
        ('<?xml version="1.0"?>\n<smses><sms body="Hi"/></smses>', "XML"),
        ("% Draft\n\\documentclass{article}", "LaTeX"),
        ("[LINE] Chat history with Ines\n", "LINE"),
        ("Ines Brandt  9:05 AM\nHello.\nTam  9:06 AM\nHi.\nInes Brandt  9:07 AM\nTea?", "a chat"),
        (
            "[14-Mar-25 09:05] Ines\nHello.\n[14-Mar-25 09:06] Tam\nHi.\n[14-Mar-25 09:07] Ines\nTea?",
            "a chat",
        ),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name_unless_text_is_asked_for(data, name):
    with pytest.raises(InvalidInput, match=f"{name}.*--format text"):
        turns("a.txt", data)
    assert turns("a.txt", data, format="text")


@pytest.mark.parametrize(
    "text",
    [
        "Monday 9:00\nYoga\nTuesday 9:00\nSwim\nMonday 18:00\nChoir",
        "09:00:01\tINFO:\tStarted\n09:00:02\tWARN:\tSlow\n09:00:03\tINFO:\tDone",
        "2025-03-14 09:05 Ines: I am here.\n2025-03-14 09:06 Tam: Me too.\n2025-03-14 09:07 Ines: Good.",
    ],
)
def test_other_text_with_times_is_still_read(text):
    assert turns("a.txt", text)


def test_json_with_an_unused_author_and_time_says_how_to_map_them():
    rows = lines({"text": "It leaks.", "user": {"name": "Kai"}, "postedAt": "2025-03-14T09:05:00Z"})
    with pytest.raises(InvalidInput, match="--field speaker=user --field timestamp=postedat"):
        turns("a.jsonl", rows)
    mapped = {"speaker": "user", "timestamp": "postedAt"}
    assert dated("a.jsonl", rows, fields=mapped) == [("2025-03-14 09:05", "Kai", "It leaks.")]
    assert dated("a.jsonl", rows, fields=dict.fromkeys(mapped, "")) == [(None, "", "It leaks.")]
    assert said("a.jsonl", lines({"text": "It leaks.", "user_id": "7", "time_spent": 40}))


def test_an_author_and_a_time_inside_an_object_are_asked_about_too():
    rows = lines({"text": "It leaks.", "meta": {"Author": "Kai", "created": "2025-03-14T09:05:00Z"}})
    with pytest.raises(InvalidInput, match=r"--field speaker=meta\.author --field timestamp=meta\.created"):
        turns("a.jsonl", rows)
    mapped = {"speaker": "meta.Author", "timestamp": "meta.created"}
    assert dated("a.jsonl", rows, fields=mapped) == [("2025-03-14 09:05", "Kai", "It leaks.")]
    assert said("a.jsonl", lines({"text": "It leaks.", "metadata": {"author": "Kai"}}))


def test_a_title_above_a_whatsapp_chat_costs_no_date():
    chat = (INPUTS / "whatsapp.txt").read_text()
    assert dated("a.txt", f"Chat about the cabin\n\n{chat}") == dated("whatsapp.txt")
    assert dated("a.txt", f"{'A long preface. ' * 20}\n{chat}")[1:] == dated("whatsapp.txt")


@pytest.mark.parametrize(
    ("name", "data", "speaker"),
    [
        ("a.csv", "\x1b[1mtext\x1b[0m\n\x1b[31mIt leaks.\x1b[0m\n", ""),
        ("a.jsonl", lines({"text": "\x1b[31mIt leaks.\x1b[0m"}), ""),
        ("a.csv", "It leaks.\n", ""),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n<v\u00a0Kai\u00a0Berg>It leaks.\n", "Kai Berg"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nKai&nbsp;Berg:\u00a0It leaks.\n", "Kai Berg"),
        ("stdin", "00:00:01,000 --> 00:00:02,000\nIt\n\n00:00:02,000 --> 00:00:03,000\nleaks.\n", ""),
        ("a.txt", "<!DOCTYPE html><html><body><p>It leaks.</p></body></html>", ""),
    ],
)
def test_files_as_they_are_saved(name, data, speaker):
    assert said(name, data) == [(speaker, "It leaks.")]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "date,text\n", "a header and no rows"),
        ("a.json", '[{"id": "1", "memory": null}]', "`memory` is null"),
        (
            "a.jsonl",
            lines(
                {"type": "session_meta", "payload": {"cwd": "/", "source": {"subagent": "review"}}},
                {
                    "type": "response_item",
                    "payload": {"type": "message", "role": "user", "content": "Check."},
                },
            ),
            "subagent",
        ),
    ],
)
def test_a_file_that_gives_nothing_says_why(name, data, cause):
    with pytest.raises(InvalidInput, match=cause):
        turns(name, data)


def test_what_the_user_queued_in_claude_code_is_theirs():
    queued = [
        {"prompt": "Use tabs."},
        {"prompt": [{"type": "text", "text": "And commit."}], "origin": {"kind": "human"}},
        {"prompt": "Task 4 ended.", "commandMode": "task-notification"},
        {"prompt": "Review this.", "origin": {"kind": "peer"}},
    ]
    session = [
        {"type": "attachment", "parentUuid": None, "attachment": {"type": "queued_command"} | one}
        for one in queued
    ]
    assert said("a.jsonl", lines(*session)) == [("User", "Use tabs."), ("User", "And commit.")]


@pytest.mark.parametrize(
    "forward",
    [
        {"message_snapshots": [{"message": {"content": "I resign."}}]},
        {"forwardedMessage": {"content": "I resign."}},
    ],
)
def test_a_forward_in_discord_is_kept_and_is_not_the_forwarders(forward):
    message = {"channel_id": "1", "author": {"username": "quill"}, "timestamp": "2025-03-14T09:05:00Z"}
    assert dated("a.json", json.dumps([message | forward])) == [("2025-03-14 09:05", "", "I resign.")]


def test_gmails_spam_and_drafts_are_left_out():
    box = "".join(
        f"From 1@xxx Fri Mar 14 09:05:00 2025\nX-Gmail-Labels: {labels}\nFrom: Kai <k@example.test>\n\n{labels}\n\n"
        for labels in ["Spam,Unread", "Archived,Drafts", "Inbox,Spam reports", "=?UTF-8?Q?Entw=C3=BCrfe?="]
    )
    assert said("a.mbox", box) == [("Kai", "Inbox,Spam reports")]
