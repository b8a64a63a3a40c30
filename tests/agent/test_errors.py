import copy
import json
import pickle

import pytest

from agent.errors import AgentError, Phrase, RateLimited, translate

CHINESE = {
    "%(name)s: %(cause)s": "%(name)s：%(cause)s",
    "it is empty.": "文件是空的。",
}


def in_chinese(error):
    return translate(str(error), lambda message_id: CHINESE.get(message_id, message_id))


def refusal_of(name):
    return AgentError("%(name)s: %(cause)s", name=name, cause=AgentError("it is empty."))


def test_an_error_is_english_and_is_translated_with_its_cause():
    assert str(refusal_of("a.txt")) == "a.txt: it is empty."
    assert in_chinese(refusal_of("a.txt")) == "a.txt：文件是空的。"


@pytest.mark.parametrize("text", ["100%", "%(cause)s %s %%", "{0} {name} {", "it is empty."])
def test_a_value_stays_as_it_is(text):
    assert str(refusal_of(text)) == f"{text}: it is empty."
    assert in_chinese(refusal_of(text)) == f"{text}：文件是空的。"


@pytest.mark.parametrize("text", ["100% full", "%(name)s %s %%", "{0} {name} {", ""])
def test_an_error_without_values_takes_any_text(text):
    for error in (AgentError(text), RateLimited(text, 2)):
        assert str(error) == text
        assert in_chinese(error) == text


def test_a_copy_or_an_error_from_another_process_can_still_be_translated():
    assert in_chinese(pickle.loads(pickle.dumps(refusal_of("5%.txt")))) == "5%.txt：文件是空的。"
    assert in_chinese(copy.deepcopy(str(refusal_of("5%.txt")))) == "5%.txt：文件是空的。"


def test_a_phrase_is_written_to_json_as_its_english():
    assert json.dumps({"message": Phrase("%(count)s left.", count=3)}) == '{"message": "3 left."}'
