"""The files of the static site.

index.html                  the list of lessons, in English
LANGUAGE/index.html         the list of lessons
LANGUAGE/NAME/index.html    a lesson, with its runs in run/ and plot/
sound/, static/             shared by the lessons
"""

import hashlib
import html
import json
import posixpath
import re
from collections.abc import Collection, Iterator
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import resolve, reverse
from django.utils import translation
from django.utils.text import slugify

from agent.errors import AgentError
from agent.lessons.library import Listing
from specdemo.lessons import views
from specdemo.lessons.export.runs import PackedRuns, packed_runs, slider_stops
from specdemo.lessons.export.speech import LocalVoices, SpokenLine
from specdemo.lessons.export.workers import map_in_workers
from specdemo.serving.static import assets

INDEX = "index.html"
# Django's code for each language, and the agent's, which also names its folder.
LANGUAGES = {code: code.partition("-")[0] for code, _name in settings.LANGUAGES}
# Only a template can write this: in a lesson's text, the quotation mark is escaped.
_SERVER_LINK = re.compile(r'\b(href|src|data-url)="(/[^"]*)"')


def chosen_listings(names: Collection[str]) -> list[Listing]:
    """All of them if no name is given. A number means a built-in lesson, unless a lesson has that name."""
    found = views.all_listings()
    known = {listing.name: listing for listing in found}
    called = {str(listing.number): listing for listing in found if listing.number} | known
    if unknown := [name for name in names if name not in called]:
        raise AgentError(f"There is no lesson called {unknown[0]!r}. The lessons are: {', '.join(known)}.")
    chosen = {called[name].name for name in names}
    return [listing for listing in found if listing.name in chosen or not names]


def folder_name(lesson_name: str) -> str:
    """A name that every file system and file server takes, also one that ignores capitals."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]*", lesson_name):
        return lesson_name
    return f"{slugify(lesson_name)[:40] or 'lesson'}-{_digest(lesson_name)}"


class Site:
    """Add the lessons, then their runs, then the sounds of `spoken`, then the pages."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._cards: dict[str, list[dict[str, Any]]] = {code: [] for code in LANGUAGES}
        self._sounds: dict[SpokenLine, str] = {}

    @property
    def spoken(self) -> list[SpokenLine]:
        return sorted({line for cards in self._cards.values() for card in cards for line in card["spoken"]})

    @property
    def pages(self) -> int:
        return sum(name.endswith(".html") for name in self.files)

    def add_lesson(self, listing: Listing) -> None:
        """Raises before anything is added, if the lesson is refused in either language."""
        lessons = {code: listing.lesson(language) for code, language in LANGUAGES.items()}
        for lesson in lessons.values():
            try:
                views.page_context(listing, lesson)
            except AgentError as error:
                raise AgentError(f"{listing.path.name}: {error}") from None
        for code, lesson in lessons.items():
            self._cards[code].append({"listing": listing, "lesson": lesson})

    def add_runs(self) -> Iterator[None]:
        """Yields after each lesson in each language."""
        cards = [(code, card) for code, cards in self._cards.items() for card in cards]
        jobs = [(card["listing"], code) for code, card in cards]
        for (code, card), runs in zip(cards, map_in_workers(_runs_of, jobs), strict=True):
            folder = f"{LANGUAGES[code]}/{folder_name(card['listing'].name)}"
            self.files |= {f"{folder}/{name}": content for name, content in runs.files.items()}
            card["spoken"] = runs.spoken
            yield

    def add_sound(self, line: SpokenLine, voices: LocalVoices) -> None:
        name = f"sound/{line.language}-{_digest(line.text)}.mp3"
        self.files[name] = voices.mp3(line)
        self._sounds[line] = name

    def add_pages(self) -> None:
        for code, cards in self._cards.items():
            with translation.override(code):
                self._add_pages_of(LANGUAGES[code], cards)
        for name, content in assets().files.items():
            if not name.startswith("django_htmx/"):
                self.files[_asset_path(name)] = content

    def _add_pages_of(self, language: str, cards: list[dict[str, Any]]) -> None:
        catalogue = f"static/catalogue-{language}.js"
        self.files[catalogue] = _catalogue()
        paths = {static(name): _asset_path(name) for name in assets().files}
        paths |= {reverse("catalogue"): catalogue, reverse("lessons:index"): f"{language}/{INDEX}"}
        for name in (card["listing"].name for card in cards):
            for view, path in (("page", INDEX), ("run", "run"), ("plot", "plot")):
                paths[reverse(f"lessons:{view}", args=[name])] = f"{language}/{folder_name(name)}/{path}"

        def add(path: str, place: str, template: str, context: dict[str, Any]) -> None:
            """`place` is the page's path inside each language's folder."""
            switch = [
                (code, name, _relative(f"{LANGUAGES[code]}/{place}", path))
                for code, name in settings.LANGUAGES
            ]
            page: str = render_to_string(template, {**context, "exported": True, "language_links": switch})
            page = _SERVER_LINK.sub(lambda m: f'{m[1]}="{_relative(paths[html.unescape(m[2])], path)}"', page)
            self.files[path] = page.encode(errors="replace")

        add(f"{language}/{INDEX}", INDEX, "lessons/index.html", views.index_context(cards))
        if language == LANGUAGES[settings.LANGUAGE_CODE]:
            add(INDEX, INDEX, "lessons/index.html", views.index_context(cards))
        for card, following in zip(cards, [*cards[1:], None], strict=False):
            place = f"{folder_name(card['listing'].name)}/{INDEX}"
            path = f"{language}/{place}"
            add(path, place, "lessons/page.html", {**self._lesson_context(card, path), "next": following})

    def _lesson_context(self, card: dict[str, Any], path: str) -> dict[str, Any]:
        context, stops = views.page_context(card["listing"], card["lesson"]), slider_stops(card["lesson"])
        sounds = {
            line.text: _relative(self._sounds[line], path)
            for line in sorted(card["spoken"] & self._sounds.keys())
        }
        return {
            **context,
            "sliders": [{**each, "step": 1, "stops": stops[each["name"]]} for each in context["sliders"]],
            "sounds": json.dumps(sounds) if sounds else "",
        }


def _runs_of(job: tuple[Listing, str]) -> PackedRuns:
    listing, code = job
    with translation.override(code):
        return packed_runs(listing, listing.lesson(LANGUAGES[code]))


def _asset_path(name: str) -> str:
    """With the version in the path, a browser never mixes the scripts of two exports."""
    return f"static/{assets().version}/{name}"


def _relative(target: str, page: str) -> str:
    return posixpath.relpath(f"/{target}", posixpath.dirname(f"/{page}"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def _catalogue() -> bytes:
    request = HttpRequest()
    request.method = "GET"
    content: bytes = resolve(reverse("catalogue")).func(request).content
    return content
