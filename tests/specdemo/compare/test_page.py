import pytest

from agent.live.pool import Missing, Status
from specdemo.serving.engines import engine_pool

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("chinese", "language"),
    [(Status(ready=True), "zh"), (Status(missing=[Missing("tts", "a voice", 330)]), "en")],
)
def test_the_samples_are_chinese_unless_that_needs_a_download(client, monkeypatch, chinese, language):
    statuses = {"en": Status(ready=True), "zh": chinese}
    monkeypatch.setattr(engine_pool, "status", lambda selection: statuses[selection.language])
    page = client.get("/compare/", headers={"accept-language": "zh-hans"}).text
    assert f'data-sample-language="{language}"' in page
