import os
import subprocess
import sys

import pytest
from piper.phonemize_espeak import ESPEAK_DATA_DIR

from agent.errors import AgentError
from agent.models.speech import espeak_data
from tests.support.serving import ROOT

PHONEMISE = """
import sys
from pathlib import Path
from piper.phonemize_espeak import EspeakPhonemizer
from agent.models.speech.espeak_data import usable_path

path = usable_path(Path(sys.argv[1]))
print(path, "".join(EspeakPhonemizer(path).phonemize("en-us", "cat")[0]), sep="\\n")
"""


def data_in(folder):
    folder.mkdir(parents=True)
    (folder / "data").symlink_to(ESPEAK_DATA_DIR)
    return folder / "data"


def test_processes_phonemise_when_every_folder_is_long_and_chinese_and_leave_no_link(tmp_path):
    data = data_in(far := tmp_path.joinpath(*["张老师 " + "x" * 70] * 4))
    env = os.environ | dict.fromkeys(("HOME", "TMPDIR", "SPECDEMO_CACHE"), str(far)) | {"PYTHONUTF8": "1"}
    command = [sys.executable, "-c", PHONEMISE, data]
    both = [subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE) for _ in range(2)]
    for process in both:
        path, phonemes = process.communicate()[0].decode().splitlines()
        assert phonemes == "kˈæt"
        assert path.isascii() and len(path) < 160 and not os.path.lexists(path)
    assert list(far.iterdir()) == [data] and (data / "phontab").exists()


def test_with_nowhere_to_put_a_link_it_says_what_to_set(tmp_path, monkeypatch):
    monkeypatch.setattr(espeak_data, "_SHARED_PLACES", [str(tmp_path / "missing")])
    monkeypatch.setattr(espeak_data, "_PLACES", [])
    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path / "张"))
    with pytest.raises(AgentError, match="Set TMPDIR"):
        espeak_data.usable_path(data_in(tmp_path / "张"))


def test_missing_data_is_an_error_and_not_the_end_of_the_process(tmp_path):
    with pytest.raises(AgentError, match="Install piper-tts again"):
        espeak_data.usable_path(tmp_path)
