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
MAIN = "main, [role=main], article"
CONTENT = f"{MAIN}, h1"
# Of a table that only lays out the page, and not of those inside it.
OWN_CELLS = ":scope > *, :scope > * > :is(tr, td, th), :scope > * > tr > :is(td, th)"
# Sites that use no such elements say it in an id or a class.
NAMED_SURROUNDING = re.compile(
    r"(?:(?:site|main|top|page)[-_]?)?"
    r"(?:nav|navbar|navigation|navheader|menu|sidebar|footer|navfooter|breadcrumbs?)"
)
NAMED_NOTICE = re.compile(r"cookie|consent|gdpr|onetrust")
NOTICE_WORDS = re.compile(r"(?i)\b(?:accept|agree|consent|site|website|uses?|akzeptieren|accepter|aceptar)\b")
MAX_NOTICE = 2_000
# An element is read once for each element around it. These bound that work.
USUAL_DEPTH, NESTING_ALLOWANCE = 60, 500_000
UNCLOSED = [("<", ">"), ("<!--", "-->"), ("<![CDATA[", "]]>"), ("<![", "]>")]
FEWEST_MENU_LINKS, MOST_MENU_WORDS = 3, 4


def is_page(source: Source) -> bool:
    return bool(re.match(r"(?i)\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)\b", source.head))


def page(source: Source) -> Iterator[Row]:
    source.require_small("Split it.")
    markup = "".join(source.lines())
    if 'class="message default' in markup and 'class="from_name"' in markup:
        raise source.error("This is Telegram's export as HTML. Export the chat again, as JSON.")
    if 'class="_a6-p"' in markup or '_2let"' in markup:
        raise source.error("This is Facebook's or Instagram's export as HTML. Request it again, as JSON.")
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
        return as_markdown(parsed(markup), in_mail=True)


def parsed(markup: str) -> Any:
    from bs4 import BeautifulSoup

    # Python's parser looks to the end of the text for the end of each of these that has none.
    for opening, ending in UNCLOSED:
        closed, end, rest = markup.rpartition(ending)
        markup = closed + end + rest.replace(opening, f"&lt;{opening[1:]}")
    soup = BeautifulSoup(markup + "<wbr>", "html.parser")
    depths, allowance = {id(soup): 0}, NESTING_ALLOWANCE
    for element in soup.find_all():
        depth = depths[id(element)] = depths[id(element.parent)] + 1
        columns = str(element.get("colspan", ""))[:4]
        allowance += USUAL_DEPTH - depth - (int(columns) if columns.isdecimal() else 0)
        if allowance < 0:
            raise ValueError("its elements are nested too deeply, or span too many columns")
    return soup


def as_markdown(element: Any, in_mail: bool = False) -> str:
    for unseen in element.select(f"title, {NEVER_TEXT}"):
        if not unseen.select_one(MAIN):  # A whole page is hidden while its dialog is open.
            unseen.extract()
    for table in element.select("table"):
        one_column = not table.select_one(":is(td, th) + :is(td, th)")
        if one_column or table.select_one("table, h1, h2, h3") or (in_mail and not table.th):
            for part in (table, *table.select(OWN_CELLS)):
                part.name = "div"
    # Outlook sets the headers of a quoted message in bold, which would hide them.
    unmarked = ["a", "img", *(["b", "strong", "hr"] if in_mail else [])]
    return re.sub(r"\n{3,}", "\n\n", converted(element, unmarked).replace("\xa0", " ")).strip()


def converted(element: Any, unmarked: list[str]) -> str:
    from bs4 import Tag
    from markdownify import MarkdownConverter

    lists = (ordered.find_all("li", recursive=False) for ordered in element.find_all("ol"))
    places = {id(item): place for items in lists for place, item in enumerate(items)}

    class Converter(MarkdownConverter):
        def convert_li(self, item: Any, *args: Any, **kwargs: Any) -> str:
            """The library would count the items before each, so it is given each in a list of its own."""
            if place := places.get(id(item)):
                start = item.parent.get("start") or ""
                alone = Tag(name="ol", attrs={"start": str(place + (int(start) if start.isdecimal() else 1))})
                alone.append(item := Tag(name="li"))
            return super().convert_li(item, *args, **kwargs)  # type: ignore[misc]

    plain: dict[str, Any] = {"escape_asterisks": False, "escape_underscores": False}
    return Converter(heading_style="ATX", strip=unmarked, table_infer_header=True, **plain).convert_soup(
        element
    )


def remove_surroundings(soup: Any) -> None:
    named = [element for element in soup.select("body [id], body [class]") if is_named_surrounding(element)]
    skips = [
        link
        for link in soup.select('a[href^="#"]')
        if re.match(r"(?i)\s*(?:skip|jump) to|[¶#§]$", link.get_text())
    ]
    for element in (*soup.select(SURROUNDINGS), *named, *skips):
        if not element.select_one(CONTENT):
            element.extract()
    menus = [element for element in soup.select(f":is(ul, ol):not(li *, :is({MAIN}) *)") if is_menu(element)]
    if sum(map(length_of, menus)) < length_of(soup) and soup.select_one(
        f"p, {MAIN}"
    ):  # Not a page of bookmarks.
        for menu in menus:
            menu.extract()


def length_of(element: Any) -> int:
    return len(element.get_text(strip=True))


def is_menu(element: Any) -> bool:
    """A list of short links, with next to nothing else."""
    links = element.select("a[href]")
    words = sum(len(link.get_text(" ").split()) for link in links)
    return (
        len(links) >= FEWEST_MENU_LINKS
        and words <= MOST_MENU_WORDS * len(links)
        and sum(map(length_of, links)) > 0.8 * length_of(element)
    )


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
        linked = sum(map(length_of, element.select("a")))
        return 2 * linked > length_of(element) or "footer" in " ".join(names)
    return False
