import errno
import hashlib
import json
import os
import shutil
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from huggingface_hub import constants

from agent.errors import AgentError
from agent.models.progress import Progress, ignore_progress
from agent.models.speech.piper_voices import find_voice
from agent.models.store import cache_folder, converted, fetch, is_fetched
from tests.support.proxy import proxy_to
from tests.support.serving import free_port

NAME, COMMIT = "someone/model", "c0ffee" + "0" * 34
PATTERNS = ("config.json|optional.json", "*.bin")
WANTED = {"config.json": b"{}", "shard-1.bin": b"1" * 3000, "shard-2.bin": b"2" * 5000}
VOICE = "en/en_GB/ann/low/en_GB-ann-low.onnx"
FILES = WANTED | {"README.md": b"Hello", "onnx/other.bin": b"3", VOICE: b"voice", f"{VOICE}.json": b"{}"}


class Hub(ThreadingHTTPServer):
    """A hub with one model, on loopback."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.name = NAME
        self.sent: list[str] = []
        self.failing: set[str] = set()
        self.cut_once: set[str] = set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class HubHandler(BaseHTTPRequestHandler):
    server: Hub

    def do_GET(self) -> None:
        name, path = self.server.name, urlsplit(self.path).path
        file = path.removeprefix(f"/{name}/resolve/{COMMIT}/")
        if path == f"/api/models/{name}":
            listing = {"id": name, "sha": COMMIT, "siblings": [{"rfilename": file} for file in FILES]}
            self.answer(200, json.dumps(listing).encode())
        elif file not in FILES:
            self.answer(404)
        elif self.command == "HEAD":
            self.answer(200, FILES[file], stop_at=0)
        elif file in self.server.failing:
            self.answer(500)
        elif file in self.server.cut_once:
            self.server.cut_once.remove(file)
            self.answer(200, FILES[file], stop_at=100)
        else:
            self.server.sent.append(file)
            self.answer(200, FILES[file])

    do_HEAD = do_GET

    def answer(self, status: int, body: bytes = b"", stop_at: int | None = None) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        # As a mirror passes them on from the public hub. A Xet download would ask for that route, and fail.
        self.send_header("X-Xet-Hash", hashlib.sha256(body).hexdigest())
        self.send_header("X-Xet-Refresh-Route", f"http://127.0.0.1:{self.server.server_port}/xet")
        self.end_headers()
        self.wfile.write(body[:stop_at])

    def log_message(self, format: str, *args: object) -> None:
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[Hub]:
    hub = Hub()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)  # which would ask the public hub
    yield hub
    hub.stop()


@pytest.fixture
def own_folder(tmp_path: Path) -> Path:
    folder = tmp_path / "我的 model"
    folder.mkdir()
    for name, content in WANTED.items():
        (folder / name).write_bytes(content)
    return folder


def contents(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in FILES if (folder / name).exists()}


def copy_config(source: Path, target: Path) -> None:
    shutil.copy(source / "config.json", target)


def test_a_download_reports_its_bytes_and_prints_nothing(capfd: pytest.CaptureFixture[str]) -> None:
    progress: list[Progress] = []
    assert not is_fetched(NAME, PATTERNS)
    assert contents(fetch(NAME, PATTERNS, progress.append)) == WANTED
    done = [step.done for step in progress]
    assert done == sorted(done) and (done[0], done[-1]) == (0, 8002)
    assert {(step.model, step.stage, step.total) for step in progress} == {(NAME, "downloading", 8002)}
    assert capfd.readouterr() == ("", "")


def test_a_voice_comes_from_the_mirror_too(hub: Hub) -> None:
    hub.name = "rhasspy/piper-voices"
    assert find_voice("en_GB-ann-low", ignore_progress).read_bytes() == b"voice"


def test_a_mirror_on_loopback_needs_no_proxy(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("http_proxy", f"socks://127.0.0.1:{free_port()}")
    assert contents(fetch(NAME, PATTERNS)) == WANTED


@pytest.mark.parametrize("scheme", ["socks", "http"])
def test_a_far_mirror_uses_the_proxy_until_the_model_is_cached(
    hub: Hub, monkeypatch: pytest.MonkeyPatch, scheme: str
) -> None:
    dead = f"127.0.0.1:{free_port()}"
    monkeypatch.setenv("HF_ENDPOINT", "http://mirror.test")
    monkeypatch.setenv("http_proxy", f"{scheme}://me:secret@{dead}")
    with pytest.raises(AgentError, match=rf"through the proxy at {dead}\. .* HTTP_PROXY"):
        fetch(NAME, PATTERNS)
    with proxy_to(hub.server_port) as proxy:
        monkeypatch.setenv("http_proxy", f"{scheme}://{proxy}")
        fetch(NAME, PATTERNS)
    assert contents(fetch(NAME, PATTERNS)) == WANTED


def test_offline_mode_asks_the_hub_for_nothing(hub: Hub, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(AgentError, match="Offline"):
        fetch(NAME, PATTERNS)
    assert not hub.sent


def test_a_fetched_model_works_offline(hub: Hub) -> None:
    folder = fetch(NAME, PATTERNS)
    hub.stop()
    assert is_fetched(NAME, PATTERNS)
    assert fetch(NAME, PATTERNS) == folder


def test_a_download_that_stopped_between_shards_gets_only_the_rest(hub: Hub) -> None:
    hub.failing.add("shard-2.bin")
    with pytest.raises(AgentError, match=r"Could not download .*500"):
        fetch(NAME, PATTERNS)
    assert not is_fetched(NAME, PATTERNS)
    leftover = next(cache_folder().rglob("shard-1.bin")).with_name("killed.incomplete")
    leftover.touch()
    hub.failing.clear()
    assert contents(fetch(NAME, PATTERNS)) == WANTED
    assert sorted(hub.sent) == sorted(WANTED)
    assert not leftover.exists()


def test_a_connection_cut_inside_a_file_leaves_it_whole(hub: Hub) -> None:
    hub.cut_once.add("shard-1.bin")
    assert contents(fetch(NAME, PATTERNS)) == WANTED
    assert not hub.cut_once


def test_a_deleted_file_is_downloaded_again() -> None:
    (fetch(NAME, PATTERNS) / "shard-2.bin").unlink()
    assert contents(fetch(NAME, PATTERNS)) == WANTED


def test_being_offline_is_one_line_with_a_way_out(hub: Hub) -> None:
    hub.stop()
    with pytest.raises(AgentError, match=r"^Could not download someone/model .*HF_ENDPOINT.*folder\.$"):
        fetch(NAME, PATTERNS)


@pytest.mark.parametrize(
    ("source", "patterns", "message"),
    [
        ("someone/typo", PATTERNS, "has no model someone/typo"),
        ("./nowhere/at/all", PATTERNS, "There is no folder"),
        ("", PATTERNS, "There is no folder"),
        (NAME, ["*.gguf"], r"has no \*\.gguf"),
    ],
)
def test_a_wrong_source_is_named(source: str, patterns: list[str], message: str) -> None:
    with pytest.raises(AgentError, match=message):
        fetch(source, patterns)
    assert not is_fetched(source, patterns)


def test_a_folder_is_used_where_it_is(own_folder: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(own_folder.parent))
    assert fetch(f"~/{own_folder.name}", PATTERNS) == own_folder.resolve()
    (own_folder / "config.json").unlink()
    with pytest.raises(AgentError, match=r"has no config\.json"):
        fetch(str(own_folder), PATTERNS)


def test_a_conversion_needs_neither_the_hub_nor_the_download_again(hub: Hub) -> None:
    folder = converted(NAME, "copy-v1", PATTERNS, copy_config)
    assert converted(NAME, "copy-v2", PATTERNS, copy_config) != folder
    shutil.rmtree(fetch(NAME, PATTERNS))
    hub.stop()
    assert converted(NAME, "copy-v1", PATTERNS, copy_config) == folder
    assert contents(folder) == {"config.json": b"{}"}


def test_a_full_disk_leaves_no_half_conversion() -> None:
    def fill_disk(source: Path, target: Path) -> None:
        (target / "half").touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(AgentError, match=r"disk is full.*SPECDEMO_CACHE"):
        converted(NAME, "copy-v1", PATTERNS, fill_disk)
    assert not list(cache_folder().rglob("half"))


def test_what_a_killed_conversion_left_is_cleared() -> None:
    folder = converted(NAME, "copy-v1", PATTERNS, copy_config)
    (folder.rename(folder.with_name("unfinished")) / "half").touch()
    assert converted(NAME, "copy-v1", PATTERNS, copy_config) == folder
    assert not list(cache_folder().rglob("half"))


def test_a_changed_folder_is_converted_again(own_folder: Path) -> None:
    before = converted(str(own_folder), "copy-v1", PATTERNS, copy_config)
    (own_folder / "config.json").write_bytes(b'{"new": 1}')
    after = converted(str(own_folder), "copy-v1", PATTERNS, copy_config)
    assert contents(after) == {"config.json": b'{"new": 1}'}
    assert not before.exists()


def test_simultaneous_starts_convert_once() -> None:
    runs: list[Path] = []
    with ThreadPoolExecutor(4) as pool:
        folders = set(
            pool.map(lambda _: converted(NAME, "count-v1", PATTERNS, lambda _, to: runs.append(to)), range(4))
        )
    assert len(folders) == len(runs) == 1


def truncate(file: Path) -> None:
    os.truncate(file, file.stat().st_size // 2)


def zero_a_part(file: Path) -> None:
    """As a failing disk does, it leaves the size and the date."""
    before = file.stat()
    with file.open("r+b") as stream:
        stream.seek(before.st_size // 2)
        stream.write(b"\0")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def copy_all(source: Path, target: Path) -> None:
    for name in WANTED:
        shutil.copy(source / name, target)


DAMAGE = pytest.mark.parametrize("damage", [truncate, zero_a_part, Path.unlink])


@DAMAGE
def test_a_damaged_conversion_is_made_again_without_the_hub(hub: Hub, damage) -> None:
    folder = converted(NAME, "copy-v1", PATTERNS, copy_all)
    hub.stop()
    for file in list(folder.iterdir()):
        damage(file)
        assert contents(converted(NAME, "copy-v1", PATTERNS, copy_all)) == WANTED


@DAMAGE
def test_only_the_damaged_file_is_downloaded_again_for_a_conversion(hub: Hub, damage) -> None:
    for folder in (converted(NAME, "copy-v1", PATTERNS, copy_all), fetch(NAME, PATTERNS)):
        damage(folder / "shard-1.bin")
    hub.sent.clear()
    assert contents(converted(NAME, "copy-v1", PATTERNS, copy_all)) == WANTED
    assert hub.sent == ["shard-1.bin"]


@DAMAGE
@pytest.mark.parametrize("file", [VOICE, f"{VOICE}.json"])
def test_a_damaged_voice_is_downloaded_again(hub: Hub, damage, file: str) -> None:
    hub.name = "rhasspy/piper-voices"
    path = find_voice("en_GB-ann-low", ignore_progress).with_name(Path(file).name)
    damage(path)
    find_voice("en_GB-ann-low", ignore_progress)
    assert path.read_bytes() == FILES[file]


def test_a_download_without_our_checksums_is_checked_against_the_hubs(hub: Hub) -> None:
    folder = fetch(NAME, PATTERNS)
    (folder / ".checksums.json").unlink(missing_ok=True)
    zero_a_part(folder / "shard-2.bin")
    assert contents(fetch(NAME, PATTERNS)) == WANTED
    (folder / ".checksums.json").unlink()
    hub.stop()
    assert fetch(NAME, PATTERNS) == folder
