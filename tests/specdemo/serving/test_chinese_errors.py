"""Each way by which an error reaches a Chinese page."""

import asyncio
import json
from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agent.engines import loading
from agent.engines.selection import Selection
from agent.errors import AgentError
from scripts import translations
from specdemo.serving.engines import engine_pool
from tests.support.calling import calling

READY = {"type": "ready", "seq": 0, "t_ms": 0, "format": 1, "settings": {"mode": "off"}, "language": "en"}
WAIT = {"type": "wait_started", "seq": 1, "t_ms": 0, "from_ms": 0, "until_ms": 1, "cue": 7}
SPEECH = {"at_ms": 0, "until_ms": 900, "text": "Hello."}
LESSON = {"user": [SPEECH], "replies": [{"say": "Hi."}]}


def recording(*events):
    head = {"kind": "specdemo-recording", "version": 1, "name": "Mine", "recorded": "2030-01-31"}
    return json.dumps({**head, "events": events}).encode()


@pytest.fixture
def chinese(client, transactional_db, settings):
    client.cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    return client


@pytest.mark.parametrize(
    ("name", "data", "refusal"),
    [
        ("notes.txt", b"", "notes.txt：文件是空的。"),
        ("voice", b"words", "voice：只能读取文本"),
        ("<b>{1}%s.pdf", b"words", "&lt;b&gt;{1}%s.pdf：文件已损坏，或不是 PDF。"),
    ],
)
def test_a_refused_document_keeps_its_name(chinese, tmp_path, monkeypatch, name, data, refusal):
    monkeypatch.setenv("SPECDEMO_DOCUMENTS", str(tmp_path))
    assert refusal in chinese.post("/documents/upload/", {"files": SimpleUploadedFile(name, data)}).text


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"PK\x03\x04", "这是压缩包。请先解压，再选择里面的记录文件。"),
        (b"\n\xff", "这不是记录文件：第 2 行不是 UTF-8 文本。请把文件另存为 UTF-8。"),
        (b'{"kind": 1 2}', "第 1 行不是有效的 JSON：缺少逗号。"),
        (b"[]", "最外层 必须是一个 JSON 对象，不能是 []。"),
        (recording(READY | {"language": 7}), "events[0].language 必须是小写的标识词，不能是 7。"),
        (recording(READY, WAIT), "events[1].cue 必须是不超过 10000 个字符的文本，或 null，不能是 7。"),
        (recording(READY, READY), "events[1].type 在第一个事件中必须是 ready，在其他事件中不能是 ready。"),
    ],
)
def test_a_refused_recording(chinese, data, reason):
    response = chinese.post("/recordings/import/", {"file": SimpleUploadedFile("a.json", data)})
    assert response.text == f"文件未导入。{reason}"


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"user": [SPEECH | {"at_ms": 901}]}, "user[0].until_ms 必须晚于 at_ms。"),
        ({"settings": {"wait_ms": -1}}, "wait_ms 必须是 0 到 10000 之间的整数，不能是 -1。"),
        ({"lesson": {"takeaways": [{"say": "{gap_m}"}]}}, "不是指标的名称。最接近的是 gap_ms。"),
    ],
)
def test_a_lessons_field(chinese, tmp_path, monkeypatch, changes, refusal):
    monkeypatch.setenv("SPECDEMO_LESSONS", str(tmp_path))
    (tmp_path / "mine.json").write_text(json.dumps(LESSON | changes), encoding="utf-8")
    assert refusal in chinese.get("/lessons/mine/").text


def test_a_caption_that_quotes_a_failed_request(chinese, tmp_path, monkeypatch):
    monkeypatch.setenv("SPECDEMO_LESSONS", str(tmp_path))
    changes = {"failing_requests": [1, 2, 3]}
    (tmp_path / "mine.json").write_text(json.dumps(LESSON | changes), encoding="utf-8")
    assert "场景设定这个请求失败。" in chinese.get("/lessons/mine/").context["scenes"].encode().decode(
        "unicode_escape"
    )


def test_a_refused_lesson(chinese, tmp_path, monkeypatch):
    monkeypatch.setenv("SPECDEMO_LESSONS", str(tmp_path))
    (tmp_path / "mine.json").write_bytes(b"\xff")
    for path in ("/lessons/", "/lessons/mine/"):
        assert "mine.json：第 1 行不是 UTF-8 文本。" in chinese.get(path).text


def test_a_model_that_does_not_load(chinese, monkeypatch):
    def load(*_):
        raise OSError

    monkeypatch.setenv("SPECDEMO_LLM_MODEL", "a/b")
    monkeypatch.setattr(loading, "load", load)
    monkeypatch.setattr(engine_pool, "_loads", {})
    with suppress(AgentError):
        asyncio.run(engine_pool.engine("llm", Selection()))
    for path in ("/models/", "/compare/"):
        assert "加载 a/b 时出错了（OSError）。" in chinese.get(path).text


def test_a_voice_that_fails(chinese, monkeypatch):
    async def fail(text, selection):
        raise AgentError("%(host)s sent nothing for %(seconds)s s.", host="127.0.0.1", seconds=2.5)

    monkeypatch.setattr(engine_pool, "speak", fail)
    assert chinese.post("/say/", {"text": "Hi", "language": "en"}).text == "127.0.0.1 已有 2.5 秒没有响应。"


async def test_the_talk_socket_before_and_in_a_conversation(server):
    async with calling(server, "interface=zh-hans&wait_ms=100%25") as call:
        assert (await call.until("error"))[
            "message"
        ] == "wait_ms 必须是 0 到 10000 之间的整数，不能是 '100%'。"
    async with calling(server, "interface=zh-hans") as call:
        await call.until("ready")
        await call.control(type="typed", text="Hi")
        assert (await call.until("error"))["message"] == "erase 缺失。"


def test_an_f_string_in_an_error_is_refused_unless_no_page_shows_it():
    source = 'raise AgentError(f"{name} is empty.")'
    assert not list(translations.texts_in("agent/advice/calls.py", source))
    with pytest.raises(ValueError, match=r"agent/live/pool\.py:1: an f-string"):
        list(translations.texts_in("agent/live/pool.py", source))
