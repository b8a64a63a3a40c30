"""Each way by which an error reaches a Chinese page."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agent.errors import AgentError
from agent.live.pool import Status
from specdemo.serving.engines import engine_pool


@pytest.fixture
def chinese(client, transactional_db, settings):
    client.cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    return client


@pytest.mark.parametrize(
    ("name", "data", "refusal"),
    [
        ("notes.txt", b"", "notes.txt：文件是空的。"),
        ("voice", b"words", "voice：只能读取文本"),
        ("<b>{1}.pdf", b"words", "&lt;b&gt;{1}.pdf：文件已损坏，或不是 PDF。"),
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
    ],
)
def test_a_refused_recording(chinese, data, reason):
    response = chinese.post("/recordings/import/", {"file": SimpleUploadedFile("a.json", data)})
    assert response.text == f"文件未导入。{reason}"


def test_a_refused_lesson(chinese, tmp_path, monkeypatch):
    monkeypatch.setenv("SPECDEMO_LESSONS", str(tmp_path))
    (tmp_path / "mine.json").write_bytes(b"\xff")
    for path in ("/lessons/", "/lessons/mine/"):
        assert "mine.json：第 1 行不是 UTF-8 文本。" in chinese.get(path).text


def test_a_model_that_does_not_load(chinese, monkeypatch):
    failure = "The loading of a/b failed (OSError). Try again; the server's log has the details."
    monkeypatch.setattr(engine_pool, "status", lambda selection: Status(errors=[failure]))
    for path in ("/models/", "/compare/"):
        assert "加载 a/b 时出错了（OSError）。" in chinese.get(path).text


def test_a_voice_that_fails(chinese, monkeypatch):
    async def fail(text, selection):
        raise AgentError("127.0.0.1 sent nothing for 2.5 s.")

    monkeypatch.setattr(engine_pool, "speak", fail)
    assert chinese.post("/say/", {"text": "Hi", "language": "en"}).text == "127.0.0.1 已有 2.5 秒没有响应。"
