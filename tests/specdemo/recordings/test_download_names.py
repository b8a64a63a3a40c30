from urllib.parse import unquote

import pytest

from tests.specdemo.recordings.test_recordings import imported
from tests.support.recordings import VERSION_1


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("हिन्दी में बातचीत", "हिन्दी-में-बातचीत"),
        ("สวัสดี ที่นี่", "สวัสดี-ที่นี่"),
        ("Cafe\u0301 ❤\ufe0f 2", "Cafe\u0301-2"),
        ("ที่" * 20, "ที่" * 16),
    ],
    ids=["Hindi", "Thai", "accent and emoji", "cut between letters"],
)
def test_the_name_of_a_download_keeps_its_combining_marks(client, db, name, stem):
    url = imported(client, VERSION_1.read_bytes()).json()["url"]
    client.post(f"{url}rename/", {"name": name})
    for part, suffix in (("export/", ".specdemo.json"), ("turns.csv", ".csv")):
        assert unquote(client.get(url + part)["Content-Disposition"]).endswith(f"''{stem}{suffix}")
    assert f'data-stem="{stem}"' in client.get(url).text  # for the pictures
