import asyncio
import gzip
import re

import pytest
from django.contrib.staticfiles import finders
from django.templatetags.static import static
from django.test import override_settings

from specdemo.asgi import application
from specdemo.serving.static import assets
from tests.support.serving import ROOT

SCRIPT = "js/lessons/page.js"


async def fetch(path, accepted=""):
    headers = [(b"host", b"localhost"), (b"accept-encoding", accepted.encode())]
    request, sent = asyncio.Queue(), asyncio.Queue()
    request.put_nowait({"type": "http.request"})
    await application(
        {"type": "http", "method": "GET", "path": path, "headers": headers}, request.get, sent.put
    )
    start, *parts = (sent.get_nowait() for _ in range(sent.qsize()))
    body = b"".join(part.get("body", b"") for part in parts)
    return start["status"], {name.decode(): value.decode() for name, value in start["headers"]}, body


@pytest.mark.parametrize(
    ("accepted", "compressed"),
    [("gzip, deflate, br", True), ("gzip;q=0.5", True), ("", False), ("br, gzip;q=0", False)],
)
async def test_a_script_may_be_kept_and_is_compressed_if_the_browser_takes_that(accepted, compressed):
    status, headers, body = await fetch(static(SCRIPT), accepted)
    assert (status, headers.get("Content-Encoding")) == (200, "gzip" if compressed else None)
    assert (gzip.decompress(body) if compressed else body) == (ROOT / "static" / SCRIPT).read_bytes()
    assert "immutable" in headers["Cache-Control"] and headers["Content-Type"].startswith("text/javascript")


def test_a_change_to_an_imported_module_changes_the_address_of_the_script(tmp_path):
    addresses = []
    for imported in ("one", "one", "two"):
        (tmp_path / "page.js").write_text('import "./dom.js";', encoding="utf-8")
        (tmp_path / "dom.js").write_text(imported, encoding="utf-8")
        with override_settings(STATICFILES_DIRS=[tmp_path]):
            assets.cache_clear()
            addresses.append(static("page.js"))
    finders.get_finder.cache_clear()
    assets.cache_clear()
    assert addresses[0] == addresses[1] != addresses[2]


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse")
@pytest.mark.parametrize("folder", ["/static/", "/static/v000000000000/"])
async def test_an_address_from_before_an_upgrade_gets_todays_file_and_may_not_keep_it(folder):
    status, headers, body = await fetch(folder + SCRIPT)
    assert (status, body) == (200, (ROOT / "static" / SCRIPT).read_bytes())
    assert "max-age=0" in headers["Cache-Control"]


@pytest.mark.parametrize("name", ["missing.js", "../manage.py"])
async def test_nothing_else_is_served(name):
    assert (await fetch(f"/static/{assets().version}/{name}"))[0] == 404


def test_every_script_and_style_of_a_page_has_the_hash(client):
    addresses = re.findall(r'"(/static/[^"]+)"', client.get("/lessons/the-cost/").text)
    assert len(addresses) > 10 and all(assets().version in address for address in addresses)
