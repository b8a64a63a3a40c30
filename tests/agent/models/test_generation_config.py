import numpy as np
import pytest

from agent.errors import AgentError
from agent.models.llm.decoding import Decoding
from agent.models.llm.generation_config import repetition_penalty_of


def penalty_in(folder, settings):
    (folder / "config.json").write_text("{}", encoding="utf-8")
    if settings:
        (folder / "generation_config.json").write_text(settings, encoding="utf-8")
    return repetition_penalty_of(str(folder), download=False)


@pytest.mark.parametrize(
    ("settings", "penalty"),
    [('{"do_sample": true, "repetition_penalty": 1.1}', 1.1), ('{"repetition_penalty": null}', 1), ("", 1)],
)
def test_a_folders_penalty_is_read(tmp_path, settings, penalty):
    assert penalty_in(tmp_path, settings) == penalty


@pytest.mark.parametrize("bad", ["0", "-1", '"high"', "NaN"])
def test_a_bad_penalty_is_named(tmp_path, bad):
    with pytest.raises(AgentError, match=r"repetition_penalty in .*generation_config\.json"):
        penalty_in(tmp_path, f'{{"repetition_penalty": {bad}}}')


@pytest.mark.parametrize("logits", [[3.0, 2.5, 2.0], [-2.0, -2.5, -3.0]])
def test_tokens_of_the_prompt_and_the_reply_lose_whatever_the_sign_of_their_logits(logits):
    choose = Decoding(3, repetition_penalty=2).chooser([0])
    assert [choose(np.array(logits, np.float32)) for _ in range(3)] == [1, 2, 0]
