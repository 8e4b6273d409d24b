"""The text of a web page as Markdown, without what surrounds it on every page of a site."""

import re
from collections.abc import Iterator
from typing import Any

from memory.files.records import Row
from memory.files.source import Source, needs_files_extra

NEVER_TEXT = "script, style, noscript, template, svg, iframe, button, select, [hidden], [aria-hidden=true]"
SURROUNDINGS = (
    "nav, dialog, [role=navigation], [role=menu], [role=menubar], [role=search], [role=dialog], [role=alertdialog],"
    " [role=banner], [role=contentinfo], :is(header, footer):not(article *, section *, main *)"
)
CONTENT = "main, [role=main], article, h1"
# Sites that use no such elements say it in an id or a class.
NAMED_SURROUNDING = re.compile(
    r"(?:(?:site|main|top|page)[-_]?)?(?:nav|navbar|navigation|menu|footer|breadcrumbs?)"
)
NAMED_NOTICE = re.compile(r"cookie|consent|gdpr|onetrust")
NOTICE_WORDS = re.compile(r"(?i)\b(?:accept|agree|consent|site|website|uses?|akzeptieren|accepter|aceptar)\b")
MAX_NOTICE = 2_000


def page(source: Source) -> Iterator[Row]:
    source.require_small("Split it.")
    markup = "".join(source.lines())
    if 'class="message default' in markup and 'class="from_name"' in markup:
        raise source.error("This is Telegram's export as HTML. Export the chat again, as JSON.")
    if "var jsonData = [" in markup or 'class="chatlog__' in markup:
        raise source.error(
            "This page only displays an export of chats. Retain the export's JSON file instead."
        )
    with needs_files_extra(source, "HTML"):
        soup = parsed(markup)
        title = soup.title.get_text(" ", strip=True) if soup.title else ""
        remove_surroundings(soup)
        content = as_markdown(soup.body or soup)
    if content:
        yield "", {"content": content} | ({"title": title[:150]} if title and not soup.h1 else {})


def markdown_of(markup: str) -> str:
    """For mail, whose quotes come out as lines that start with ">"."""
    with needs_files_extra(None, "HTML"):
        return as_markdown(parsed(markup), layout_tables=True)


def parsed(markup: str) -> Any:
    from bs4 import BeautifulSoup

    return BeautifulSoup(markup, "html.parser")


def as_markdown(element: Any, layout_tables: bool = False) -> str:
    from markdownify import MarkdownConverter

    for unseen in element.select(f"title, {NEVER_TEXT}"):
        if not unseen.select_one(
            "main, [role=main], article"
        ):  # A page is hidden so while its dialog is open.
            unseen.extract()
    for cell in element.select("table, tr, td") if layout_tables else ():
        if not (cell if cell.name == "table" else cell.find_parent("table") or cell).th:
            cell.name = "div"
    plain = {"escape_asterisks": False, "escape_underscores": False, "table_infer_header": True}
    converter = MarkdownConverter(heading_style="ATX", strip=["a", "img"], **plain)
    return re.sub(r"\n{3,}", "\n\n", converter.convert_soup(element).replace("\xa0", " ")).strip()


def remove_surroundings(soup: Any) -> None:
    named = [element for element in soup.select("body [id], body [class]") if is_named_surrounding(element)]
    skips = [
        link
        for link in soup.select('a[href^="#"]')
        if re.match(r"(?i)\s*(?:skip|jump) to|¶", link.get_text())
    ]
    for element in (*soup.select(SURROUNDINGS), *named, *skips):
        if not element.select_one(CONTENT):
            element.extract()


def is_named_surrounding(element: Any) -> bool:
    names = [name.lower() for name in (element.get("id") or "", *element.get("class", ()))]
    if any(map(NAMED_NOTICE.search, names)):
        text = element.get_text(" ")
        return (
            len(text) < MAX_NOTICE
            and "cookie" in text.lower()
            and bool(NOTICE_WORDS.search(text))
            and (bool(element.select_one("a, button")) or not element.find_parent(["main", "article"]))
        )
    if any(map(NAMED_SURROUNDING.fullmatch, names)):  # A restaurant's menu is not made of links.
        linked = sum(len(link.get_text(strip=True)) for link in element.select("a"))
        return 2 * linked > len(element.get_text(strip=True)) or "footer" in " ".join(names)
    return False
