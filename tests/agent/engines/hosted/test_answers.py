"""What is spoken and what is called, however a server cuts its answer into chunks. No server is needed."""

import json
from itertools import product

import pytest

from agent.engines.hosted.chat.answer import Answer
from agent.engines.hosted.chat.messages import api_messages
from agent.errors import AgentError
from agent.personas.restaurant import PERSONA
from agent.text.chat import Message, ToolCall
from tests.support.chat_habits import fragment, strict_roles

TWO, FOUR = {"people": 2, "time": "8 pm", "name": "2"}, {"people": 4, "time": "9 pm"}
A, B = json.dumps(TWO), json.dumps(FOUR)
BOOK_TWO, BOOK_FOUR = ToolCall("book_table", TWO), ToolCall("book_table", FOUR)
CANCEL = ToolCall("cancel_booking")
CALL_A, CALL_B = (f'{{"name": "book_table", "arguments": {each}}}' for each in (A, B))


def read(deltas, holding=False):
    answer = Answer("m", PERSONA.tools, may_start_thinking=holding)
    pieces = [token for delta in deltas for token in answer.read({"delta": delta})] + answer.finish()
    calls = [piece for piece in pieces if isinstance(piece, ToolCall)]
    return "".join(piece for piece in pieces if isinstance(piece, str)), calls


def splits(text):
    for pieces in (text, *([text[:at], text[at:]] for at in range(len(text)))):
        yield [{"content": piece} for piece in pieces]


@pytest.mark.parametrize("holding", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "<think>Secret.</think>Yes. No.",
        "<Thinking>a < b, [x]</THINKING>Yes. No.",
        "[THINK]Secret.[/THINK]Yes. No.",
        "<seed:think>Secret.</seed:think>Yes. No.",
        "<|channel>thought\nSecret.<channel|>Yes. No.",
        "<|channel|>analysis<|message|>Secret.<|end|><|start|>assistant<|channel|>final<|message|>Yes. No.",
        "Yes.<thought>Secret.</thought> No.<think>Never closed",
        f"<think>I could write <tool_call>{CALL_A}</tool_call></think>Yes.</think> No.",
    ],
)
def test_marked_thoughts_are_dropped(text, holding):
    assert all(read(deltas, holding) == ("Yes. No.", []) for deltas in splits(text))


@pytest.mark.parametrize("holding", [False, True])
@pytest.mark.parametrize("thought", ["", "<think>They ask what `</think>` is.</think>"])
@pytest.mark.parametrize(
    "text",
    [
        "Some models write <think> before they reason. It is hidden.",
        "They wrap it in `<think>...</think>`, and then answer.",
        "<think> is a tag, and </think> closes it.",
        "Yes. [THINK] marks do the same.",
        "It ends with </think>.",
        "模型会用<think>标签，并以</think>结束。",
    ],
)
def test_a_mark_that_is_only_mentioned_cuts_nothing(thought, text, holding):
    assert all(read(deltas, holding) == (text, []) for deltas in splits(thought + text))


@pytest.mark.parametrize("mark", ["</think>", "[/THINK]"])
def test_a_thought_with_only_its_closing_mark_is_dropped(mark):
    assert all(read(deltas, True) == ("Yes.", []) for deltas in splits(f"Secret {CALL_A}.{mark}Yes."))


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        (f"<tool_call>\n{CALL_A}\n</tool_call>\n<tool_call>{CALL_B}</tool_call>", [BOOK_TWO, BOOK_FOUR]),
        (f"<tool_call>{CALL_A}", [BOOK_TWO]),
        (f"[TOOL_CALLS] [{CALL_A}, {CALL_B}]", [BOOK_TWO, BOOK_FOUR]),
        (f"[TOOL_CALLS]book_table[ARGS]{A}[TOOL_CALLS]cancel_booking[ARGS]{{}}", [BOOK_TWO, CANCEL]),
        (f"book_table{A}", [BOOK_TWO]),
        (f"<tools>{CALL_A}</tools>", [BOOK_TWO]),
        (f"[TOOL_REQUEST]{CALL_A}[END_TOOL_REQUEST]", [BOOK_TWO]),
        (f"functools[{CALL_A}]", [BOOK_TWO]),
        (
            '<minimax:tool_call><invoke name="book_table"><parameter name="people">4</parameter>\n'
            '<parameter name="time">9 pm</parameter></invoke></minimax:tool_call>',
            [BOOK_FOUR],
        ),
        (
            "<|channel|>analysis<|message|>Secret.<|end|><|start|>assistant<|channel|>commentary "
            f"to=functions.book_table <|constrain|>json<|message|>{A}<|call|>",
            [BOOK_TWO],
        ),
        (f"[{CALL_A}] It is booked.", [BOOK_TWO]),
        (f'{{"name": "book_table", "parameters": {A}}}; {{"name": "cancel_booking"}}', [BOOK_TWO, CANCEL]),
        (
            f'<|python_tag|>{{"type": "function", "name": "book_table", "parameters": {A}}}<|eom_id|>',
            [BOOK_TWO],
        ),
        (json.dumps({"type": "function", "function": {"name": "book_table", "arguments": A}}), [BOOK_TWO]),
        (f"<function=book_table>{A}</function><function=cancel_booking></function>", [BOOK_TWO, CANCEL]),
        (
            "<tool_call>\n<function=book_table>\n<parameter=people>\n2\n</parameter>\n<parameter=time>\n"
            "8 pm\n</parameter><parameter=name>2</parameter>\n</function>\n</tool_call>",
            [BOOK_TWO],
        ),
        (
            "<tool_call>book_table\n<arg_key>people</arg_key><arg_value>4</arg_value>"
            "<arg_key>time</arg_key><arg_value>9 pm</arg_value></tool_call>",
            [BOOK_FOUR],
        ),
        (f"```json\n{json.dumps(json.loads(CALL_A), indent=2)}\n```", [BOOK_TWO]),
        ("[book_table(people=4, time='9 pm'), cancel_booking()]", [BOOK_FOUR, CANCEL]),
        (
            f"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>book_table<｜tool▁sep｜>{A}<｜tool▁call▁end｜>",
            [BOOK_TWO],
        ),
    ],
)
def test_a_written_call_is_a_call_and_never_spoken(text, calls):
    assert all(read(deltas) == ("好的。", calls) for deltas in splits("好的。" + text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<tool_call>{"name": "book_table", "arguments": {"people": 2', "broken arguments"),
        (CALL_A + CALL_B[:-9], "broken arguments"),
        ("<function=book_table><parameter=people>2</parameter><parameter=ti", "broken arguments"),
        ("[book_table(people=open('x'))]", "broken arguments"),
        ('book_table(4, time="9 pm")', "broken arguments"),
        ('{"name": "send_mail", "arguments": {}}', "fits none of its tools"),
        ("[TOOL_CALLS] rubbish", "fits none of its tools"),
    ],
)
def test_a_written_call_that_cannot_be_run_is_an_error(text, cause):
    with pytest.raises(AgentError, match=cause):
        read([{"content": text}])


@pytest.mark.parametrize(
    "text",
    [
        "If 1 < 2 [see above] then {x} is <b>, I think. a <",
        'Write {"name": "Ann", "age": 3} or [{"a": 1}] there.',
        'It looks like {"name": "web", "parameters": {"port": 80}} in most tools.',
        "Use ```ls``` or `dir`. book_table is a tool, and I can book",
    ],
)
def test_ordinary_text_is_spoken_whole(text):
    assert all(read(deltas) == (text, []) for deltas in splits(text))


def test_brackets_are_held_no_longer_than_they_could_be_markup():
    answer, pieces = Answer("m", PERSONA.tools), ["1 <", " 2 [", "a] {", "x}."]
    spoken = [answer.read({"delta": {"content": piece}}) for piece in pieces]
    assert spoken == [["1 "], ["< 2 "], ["[a] "], ["{x}."]]


def test_only_parts_of_text_are_spoken():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Secret."}]}
    parts = [thought, {"type": "reasoning", "text": "Secret."}, {"type": "text", "text": "Yes."}]
    assert read([{"reasoning": "Secret."}, {"content": parts}, {"content": " No."}]) == ("Yes. No.", [])


INDEXES = {
    "right": lambda call, part: call,
    "none": lambda call, part: None,
    "same": lambda call, part: 0,
    "rising": lambda call, part: 9 * call + part,
    "restarting": lambda call, part: part,
}
IDS = {
    "first": lambda call, part: None if part else f"id{call}",
    "none": lambda call, part: None,
    "repeated": lambda call, part: f"id{call}",
    "same": lambda call, part: "id",
    "fresh": lambda call, part: f"id{call}{part}",
}


@pytest.mark.parametrize(("index", "ids"), list(product(INDEXES, IDS)))
def test_fragments_are_joined_whatever_their_index_and_id(index, ids):
    for calls, repeats_name, cut in product(
        ([BOOK_TWO, BOOK_FOUR], [BOOK_TWO, CANCEL, BOOK_FOUR]), (False, True), (0, 1, 12, 99)
    ):
        deltas = [
            fragment(
                call.name if repeats_name or not part else "",
                piece,
                index=INDEXES[index](number, part),
                id=IDS[ids](number, part),
            )
            for number, call in enumerate(calls)
            for text in [json.dumps(call.arguments)]
            for part, piece in enumerate([text[:cut], text[cut:20], text[max(cut, 20) :]])
        ]
        assert read(deltas) == ("", calls), (repeats_name, cut)


@pytest.mark.parametrize("key", ["index", "id"])
def test_the_fragments_of_two_calls_can_be_mixed(key):
    one, other = {key: 1}, {key: 2}
    names = [fragment("book_table", "", **one), fragment("book_table", "", **other)]
    starts = [fragment(None, A[:9], **one), fragment(None, B[:9], **other)]
    ends = [fragment(None, A[9:], **one), fragment(None, B[9:], **other)]
    assert read([*names, *starts, *ends]) == ("", [BOOK_TWO, BOOK_FOUR])


@pytest.mark.parametrize(
    ("deltas", "call"),
    [
        ([fragment("book_table", TWO)], BOOK_TWO),
        ([fragment("book_table", json.dumps(A))], BOOK_TWO),
        ([fragment("book_table", {}), fragment(None, A), fragment("book_table", A)], BOOK_TWO),
        ([fragment(id="a"), fragment("book_"), fragment("table"), fragment(None, A)], BOOK_TWO),
        ([{"content": f"<tool_call>{CALL_A}</tool_call>"}, fragment("book_table", A)], BOOK_TWO),
        *(([fragment("cancel_booking", nothing)], CANCEL) for nothing in (None, "", "null", {})),
    ],
)
def test_each_form_of_a_call_gives_one_call(deltas, call):
    assert read(deltas) == ("", [call])


def test_every_short_history_is_sent_in_a_strict_order_with_nothing_lost():
    call = [Message("assistant", "", call=BOOK_TWO), Message("tool", "result")]
    steps = [[Message("user", "words")], [Message("system", "note")], call]
    steps += [
        [Message("user", "words"), Message("assistant", "heard")],
        [*call, Message("assistant", "heard")],
    ]
    for before, last in product(product(steps, repeat=3), (steps[0], steps[0] + call, steps[0] + steps[1])):
        history = [Message("system", "prompt"), *(line for step in (*before, last) for line in step)]
        sent = api_messages(history)
        said = sorted(word for message in sent for word in message["content"].split() if word != "...")
        assert said == sorted(line.text for line in history if line.text)
        # A call straight after a heard reply has to share its message. The machine makes no such history.
        if not any(message["content"] and "tool_calls" in message for message in sent):
            assert strict_roles({"messages": sent}) is None, sent
