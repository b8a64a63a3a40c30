import pytest

from agent.errors import AgentError
from agent.models.llm.context import fit
from agent.models.llm.tokenizer import ChatTokenizer
from agent.text.chat import Message

SYSTEM = Message("system", "Be brief.")
LIMIT, STRIDE = 300, 100


def test_old_turns_go_several_at_a_time(chat_tokenizer: ChatTokenizer) -> None:
    messages, first_turns = [SYSTEM], []
    for turn in range(40):
        messages.append(Message("user", f"Question {turn}?"))
        system, *kept = fit(messages, chat_tokenizer, LIMIT, STRIDE)
        length = len(chat_tokenizer.prompt([system, *kept]))
        assert system == SYSTEM and kept == messages[-len(kept) :] and kept[0].role == "user"
        assert length <= LIMIT
        assert kept == messages[1:] or length > LIMIT - 2 * STRIDE
        first_turns.append(kept[0])
        messages.append(Message("assistant", f"Answer {turn}."))
    assert 3 <= len(set(first_turns)) <= 8


@pytest.mark.parametrize("filler", ["and so on ", "靠窗的桌子"])
def test_an_oversized_message_keeps_its_end(chat_tokenizer: ChatTokenizer, filler: str) -> None:
    text = filler * 2000 + "What time is it?"
    history = [Message("user", "Hello"), Message("assistant", "Hi."), Message("user", text)]
    system, last = fit([SYSTEM, *history], chat_tokenizer, LIMIT, STRIDE)
    assert system == SYSTEM and text.endswith(last.text)
    assert LIMIT - 5 <= len(chat_tokenizer.prompt([system, last])) <= LIMIT


def test_an_oversized_system_prompt_is_refused(chat_tokenizer: ChatTokenizer) -> None:
    with pytest.raises(AgentError, match="system prompt"):
        fit([Message("system", "Be brief. " * 200), Message("user", "Hello")], chat_tokenizer, LIMIT, STRIDE)
