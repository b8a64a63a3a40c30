import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from specdemo.documents import store
from specdemo.models import Document, StoredPassage
from tests.support.calling import calling
from tests.support.commands import manage
from tests.support.notes import EXAM, NOTES, QUESTION, word_file


@pytest.fixture
def shared(transactional_db, tmp_path, monkeypatch):
    """The server's folder. Nothing is indexed unless a test does it."""
    monkeypatch.setenv("SPECDEMO_DOCUMENTS", str(tmp_path))
    monkeypatch.setattr("specdemo.documents.views.indexer.wake", lambda: None)
    return tmp_path


def upload(client, **texts):
    files = [SimpleUploadedFile(f"{name}.txt", text.encode()) for name, text in texts.items()]
    return client.post("/documents/upload/", {"files": files}).text


def test_uploads_belong_to_the_browser_that_sent_them(shared):
    owner, stranger = Client(), Client()
    (removal,) = re.findall(r'hx-post="([^"]*)"', upload(owner, mine=EXAM))
    assert "mine.txt" not in stranger.post(removal).text and "mine.txt" in owner.get("/documents/").text
    assert "mine.txt" not in owner.post(removal).text and not StoredPassage.objects.exists()


def test_a_different_file_of_the_same_name_is_kept_too_and_the_user_is_told(shared):
    client = Client()
    assert "already had" not in upload(client, notes=NOTES[0]) + upload(client, notes=NOTES[0])
    assert "this one is kept as notes (2).txt" in upload(client, notes=NOTES[1])
    assert "this one is kept as notes (3).txt" in upload(client, notes=NOTES[2])
    upload(client, notes=NOTES[1])
    assert [(row.passage.source, row.text) for row in StoredPassage.objects.all()] == [
        ("notes.txt", NOTES[0]),
        ("notes (2).txt", NOTES[1]),
        ("notes (3).txt", NOTES[2]),
    ]


def test_a_refused_file_changes_nothing(shared, monkeypatch):
    client = Client()
    monkeypatch.setattr(store, "MOST_PASSAGES", 3)
    upload(client, notes=NOTES[1])
    assert "notes.txt: one browser can keep" in upload(client, notes="\n\n".join(NOTES))
    assert "notes.txt: it is empty" in upload(client, notes="")
    assert [passage.text for passage in StoredPassage.objects.all()] == [NOTES[1]]


@pytest.mark.parametrize(("language", "told"), [("en", "could not be read"), ("zh-hans", "有些文字无法读取")])
def test_the_uploader_and_the_operator_are_told_of_text_that_could_not_be_read(
    shared, caplog, language, told
):
    client = Client(headers={"accept-language": language})
    page = upload(client, notes="David Hu�man.")
    assert told in page and "Hu�man" in StoredPassage.objects.get().text
    (shared / "a.txt").write_text("Hu�man", encoding="utf-8")
    store.collection_of(store.SHARED)
    assert "a.txt: some text could not be read" in caplog.text


def test_indexing_shows_its_progress_and_goes_on_from_there(engines, shared):
    from specdemo.documents.indexer import Indexer

    client = Client()
    upload(client, notes="\n\n".join(NOTES))
    for _ in range(2):  # as if two processes had done the same passages
        store.keep_vectors(StoredPassage.objects.all()[:2], [bytes(768)] * 2)
    assert '<progress value="2" max="6">' in client.get("/documents/").text
    indexer = Indexer()
    indexer.wake()
    indexer._run.result(300)
    assert "<progress" not in client.get("/documents/").text
    assert [any(passage.vector) for passage in StoredPassage.objects.all()] == [False] * 2 + [True] * 4


def test_the_servers_collection_follows_its_folder_from_one_start_to_the_next(shared):
    for name in ("kept", "edited", "removed"):
        (shared / f"{name}.md").write_text(name)
    before = {document.name: document.pk for document in store.collection_of("a visitor")}
    (shared / "edited.md").write_text("anew")
    (shared / "removed.md").unlink()
    store._import_folder.cache_clear()
    unchanged = {document.name: document.pk == before[document.name] for document in store.collection_of("")}
    assert unchanged == {"edited.md": False, "kept.md": True} and Document.objects.count() == 2


def test_the_guide_replaces_an_earlier_collection_and_only_it_has_suggested_questions(shared, monkeypatch):
    client = Client()
    (shared / "rules.md").write_text(EXAM)
    assert "Try asking" not in client.get("/documents/").text
    monkeypatch.delenv("SPECDEMO_DOCUMENTS")
    store._import_folder.cache_clear()
    assert "And when is it discarded?" in client.get("/documents/").text
    assert [document.name for document in Document.objects.all()] == ["guide.en.md", "guide.zh.md"]
    assert "Try asking" not in upload(client, mine=EXAM)
    store._import_folder.cache_clear()  # the database is emptied after this test


async def test_the_demo_explains_itself(local_server):
    async with calling(local_server, "persona=librarian&input=typed") as call:
        await call.until("ready")
        await call.control(type="typed", erase=0, text="When is a turn confirmed?")
        await call.control(type="microphone_off")
        await call.until("tts_requested")
    found = [trace["details"] for trace in call.of("trace") if trace["kind"] == "rag"][-1]
    assert {passage["source"] for passage in found["passages"]} == {"guide.en.md"}
    assert "is confirmed when" in found["passages"][found["cited"]]["text"]


def run(*arguments):
    done = manage(*arguments, "--json")
    return [json.loads(line) for line in done.stdout.splitlines()], done


def write_lines(file, *lines):
    file.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return file


def test_ask_answers_from_a_folder_and_names_the_file_that_it_refuses(engines, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "notes.docx").write_bytes(word_file("Course", NOTES))
    (docs / "empty.txt").touch()
    questions = write_lines(tmp_path / "q.jsonl", {"question": QUESTION}, {"question": "Who wrote Hamlet?"})
    (known, unknown), done = run("ask", "--docs", docs, "--questions", questions)
    assert list(known) == ["question", "answer", "sources", "seconds"] and "Amber Hall" in known["answer"]
    assert (known["sources"], unknown["sources"]) == (["notes.docx"], [])
    assert "empty.txt: it is empty." in done.stderr and done.returncode == 0

    _, done = run("ask", "--docs", docs, "--questions", write_lines(questions, {"question": "?"}))
    assert done.returncode == 1 and "line 1: question has no words" in done.stderr
