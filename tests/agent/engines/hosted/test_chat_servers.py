"""The real chat client in conversations with a stand-in that has compatible servers' reported habits."""

import asyncio
import json
from contextlib import aclosing
from dataclasses import replace

import numpy as np
import pytest

from agent.conversation import events
from agent.engines.hosted import openai_llm
from agent.engines.hosted.openai_service import Service
from agent.engines.protocols import Chat, Engines, Job, Sound
from agent.errors import AgentError
from agent.personas.restaurant import PERSONA
from agent.text.chat import Message
from specdemo.management.commands import doctor
from tests.support.chat_habits import (
    LazyModel,
    books,
    checking,
    fragment,
    refusing,
    signed_calls,
    spells,
    strict_roles,
    thoughts_returned,
    tools_without_thinking,
)
from tests.support.room import Room
from tests.support.stand_in import says, stand_in, streams

TWO, FOUR = {"people": 2, "time": "8 pm"}, {"people": 4, "time": "9 pm"}
A, B = json.dumps(TWO), json.dumps(FOUR)
WRITTEN = f'{{"name": "book_table", "arguments": {A}}}'
NATIVE = fragment("book_table", A, index=0, id="a")
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
HELLO = Chat((Message("system", "Be brief."), Message("user", "Hello.")))
WITH_TOOLS = replace(HELLO, tools=PERSONA.tools)


@pytest.fixture(scope="module")
def listening():
    with stand_in() as service:
        yield service


@pytest.fixture
def service(listening):
    listening.seen["chat"].clear()
    listening.hung_up.clear()
    listening.listed = []
    return listening


def client(service, stall_s=8, **extra_body):
    connection = Service(service.url, "", stall_s, url_variable="URL", key_variable="KEY")
    return openai_llm.OpenAIModel(connection, "model", extra_body)


class Voice:
    def __init__(self):
        self.spoken = []

    async def speak(self, text, language, job):
        self.spoken.append(text.strip())
        yield Sound(np.full(240, 0.1, np.float32))


def talk(llm, **settings):
    voice = Voice()
    return Room(Engines(object(), llm, voice), PERSONA, **{"wait_ms": 100, **settings}), voice.spoken


def say(room, number, words="Book a table."):
    room.runner.feed(events.SpeechStarted(number, room.runner.now_ms()))
    room.runner.feed(events.SpeechEnded(number, room.runner.now_ms()))
    room.runner.feed(events.Transcript(number, words, final=True))


async def reply(llm, chat=HELLO):
    return "".join([str(piece) async for piece in llm.generate(chat, Job())])


def two_calls(**fields):
    """With the finish reason "stop", as some servers give."""
    first, second = fragment("book_table", id="a", **fields), fragment("book_table", id="b", **fields)
    pieces = [fragment(None, piece, **fields) for piece in (A[:9], A[9:], B[:9], B[9:])]
    return books(streams(first, *pieces[:2], second, *pieces[2:]))


def thinking(start, end):
    thought = f"{start}Secret. More secrets.\n{end}"
    return books(streams(*({"content": each} for each in thought), NATIVE), spells(f"{thought}\n\nBooked."))


THOUGHT_PART = {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Secret."}]}]}
THINKS_APART = books(streams({"reasoning_content": "Secret."}, NATIVE))
HABITS = {
    "two calls with no index": two_calls(),
    "two calls with one index": two_calls(index=0),
    "a rising index": books(
        streams(fragment("book_table", index=0), *(fragment(None, c, index=n) for n, c in enumerate(A, 1)))
    ),
    "arguments as an object": books(streams(fragment("book_table", TWO))),
    "content as parts": books(
        streams(THOUGHT_PART, NATIVE),
        streams(THOUGHT_PART, {"content": [{"type": "text", "text": "Booked."}]}),
    ),
    "reasoning wanted back": checking(thoughts_returned, THINKS_APART),
    "reasoning refused back": checking(refusing("reasoning_content"), THINKS_APART, 422),
    "<think>": thinking("<think>", "</think>"),
    "<thinking>": thinking("<thinking>", "</thinking>"),
    "<thought>": thinking("<thought>", "</thought>"),
    "[THINK]": thinking("[THINK]", "[/THINK]"),
    "only the closing mark": thinking("", "</think>"),
    "only the closing mark, after a call": books(streams(NATIVE), spells("Secret. More.</think>Booked.")),
    "<tool_call>": books(spells(f"<tool_call>\n{WRITTEN}\n</tool_call>")),
    "[TOOL_CALLS]": books(spells(f"[TOOL_CALLS][{WRITTEN}]")),
    "bare JSON": books(spells(WRITTEN.replace("arguments", "parameters"))),
    "<|python_tag|>": books(spells(f"<|python_tag|>{WRITTEN}")),
    "<function=>": books(spells(f"<function=book_table>{A}</function>")),
    "a fence": books(spells(f"```json\n{WRITTEN}\n```")),
    "options refused": checking(
        refusing("max_tokens", "stream_options", "reasoning_effort"), books(streams(NATIVE))
    ),
}


@pytest.mark.parametrize("habit", HABITS)
async def test_the_booking_is_made_and_no_thought_or_markup_is_spoken(service, habit):
    service.chat = [checking(strict_roles, HABITS[habit])]
    room, spoken = talk(client(service, reasoning_effort="none"))
    async with room:
        say(room, 1)
        assert (await room.until("reply_finished"))["text"] == "Booked."
    assert [row.details for row in room.records.all] == ([TWO, FOUR] if "two calls" in habit else [TWO])
    assert spoken == ["Booked."] and "ecret" not in json.dumps(room.entries)
    assert [ended["outcome"] for ended in room.of("llm_ended")] == ["finished"] * 2


async def test_a_kept_drafts_signature_goes_back_with_its_calls_in_every_later_request(service):
    calls = [fragment("book_table", A, id="a", extra_content=SIGNATURE), fragment("book_table", B, id="b")]
    service.chat = [streams(*calls), checking(signed_calls, says("Thank you."))]
    room, _ = talk(client(service))
    async with room:
        for number in (1, 2):
            say(room, number)
            assert (await room.until("reply_finished", number))["heard"] == "Thank you."
    assert room.of("draft_kept") and len(room.records.all) == 2
    for request in service.seen["chat"][1:]:
        assert [call.get("extra_content") for call in request["messages"][2]["tool_calls"]] == [
            SIGNATURE,
            None,
        ]
    assert len(service.seen["chat"]) == 3 and "c2lnbmVk" not in json.dumps(room.entries)


async def test_an_interrupted_result_a_note_and_a_repeated_call_pass_the_strictest_server(service):
    first = [fragment("book_table", A, id="a", extra_content=SIGNATURE), fragment("book_table", B, id="b")]
    again = fragment("book_table", B, extra_content=SIGNATURE)  # it shares the run of the unsigned call
    script = [streams(*first), streams(ending="stall"), streams(again), says("Booked.")]
    service.chat = [checking(strict_roles, checking(signed_calls, each)) for each in script]
    room, spoken = talk(client(service), mode="off")
    async with room:
        say(room, 1)
        async with asyncio.timeout(10):
            while len(service.seen["chat"]) < 2:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        room.runner.feed(events.NoteAdded("The terrace is closed."))
        say(room, 2, "Make sure of the table for four.")
        await room.until("reply_finished", 2)
    assert spoken == ["Booked."] and room.of("tool_shared") and len(room.records.all) == 2
    assert len(service.seen["chat"]) == 4
    assert service.seen["chat"][-1]["messages"][0]["content"].endswith("The terrace is closed.")


LIMIT, OTHER_LIMIT, EFFORT = (
    {"max_tokens": 1024},
    {"max_completion_tokens": 1024},
    {"reasoning_effort": "low"},
)


@pytest.mark.parametrize(
    ("rule", "refusals", "with_tools", "without"),
    [
        (refusing("max_tokens"), 1, OTHER_LIMIT | EFFORT, OTHER_LIMIT | EFFORT),
        (refusing("max_tokens", "max_completion_tokens"), 2, EFFORT, EFFORT),
        (refusing("reasoning_effort"), 2, LIMIT, LIMIT),
        (refusing("reasoning_effort", with_tools=True), 1, LIMIT, LIMIT | EFFORT),
        (tools_without_thinking, 1, LIMIT | {"reasoning_effort": "none"}, LIMIT | EFFORT),
    ],
)
async def test_a_refused_option_is_learnt_once(service, rule, refusals, with_tools, without):
    service.chat, llm = [checking(rule, says("Yes."))], client(service, **EFFORT)
    assert [await reply(llm, chat) for chat in (WITH_TOOLS, HELLO) * 2] == ["Yes."] * 4
    names = (*LIMIT, *OTHER_LIMIT, *EFFORT)
    sent = [{name: body[name] for name in names if name in body} for body in service.seen["chat"]]
    assert len(sent) == 4 + refusals and sent[-2:] == [with_tools, without]


async def test_an_option_that_was_not_the_cause_of_a_refusal_is_kept(service):
    service.chat, llm = [checking(lambda body: "Too long for max_tokens", says(""))], client(service)
    with pytest.raises(AgentError, match="Too long for max_tokens"):
        await reply(llm)
    service.chat = [says("Yes.")]
    assert await reply(llm) == "Yes." and "max_tokens" in service.seen["chat"][-1]


async def first_piece(llm):
    async with asyncio.timeout(5), aclosing(llm.generate(HELLO, Job())) as pieces:
        return await anext(pieces)


async def test_only_a_first_reply_is_held_and_for_long_only_if_it_reads_like_a_thought(service, monkeypatch):
    monkeypatch.setattr(openai_llm, "FIRST_REPLY_HOLD_S", 0.05)
    service.chat = [spells("Okay, they want Paris.</think>Paris.", 15, each_s=0.1)]
    assert await reply(thinker := client(service)) == "Paris."
    service.chat = [spells("Secret plans.</think>Paris.", 15, each_s=0.1)]
    assert await reply(thinker) == "Paris."
    service.chat = [says("Paris.", ending="stall")]
    assert await first_piece(ordinary := client(service)) == "Paris."
    service.chat = [says("Okay, user.", ending="stall")]
    assert await first_piece(ordinary) == "Okay,"


@pytest.mark.parametrize(
    ("owners", "greetings"),
    [
        ({"model": "vllm"}, 1),
        ({"hf.co/someone/Model-GGUF:Q4_K_M": "someone", "another/model:latest": "another"}, 1),
        ({"model": "a paid service"}, 0),
        ({"maker/model:free": "maker", "maker/model": "maker"}, 0),
    ],
)
async def test_only_a_server_of_ones_own_is_greeted_and_only_once(service, owners, greetings):
    service.listed = [{"id": model, "owned_by": owner} for model, owner in owners.items()]
    service.chat = [says("Hi.")]
    llm, private = client(service), Chat((HELLO.messages[0], Message("user", "Private words")))
    await asyncio.gather(llm.prepare(private, Job()), llm.prepare(private, Job()))
    assert len(service.seen["chat"]) == greetings and "Private" not in str(service.seen["chat"])


async def test_the_greeting_shows_a_missing_opening_mark_before_any_turn(service, monkeypatch):
    monkeypatch.setattr(openai_llm, "FIRST_REPLY_HOLD_S", 0)
    service.listed = [{"id": "model", "owned_by": "llamacpp"}]
    service.chat = [spells("Secret plans.</think>Paris.", 15, each_s=0.05)]
    await (llm := client(service)).prepare(HELLO, Job())
    assert await reply(llm) == "Paris."


async def test_a_discarded_draft_leaves_the_model_loading_and_later_ones_stop_the_server(service):
    model = LazyModel(books(streams(NATIVE, each_s=0.05)))
    service.chat = [model]
    room, spoken = talk(llm := client(service), wait_ms=600)
    async with room:
        say(room, 1)
        await asyncio.to_thread(model.loading.wait, 5)
        say(room, 2, "For two.")
        await room.until("draft_discarded")
        await room.until("turn_confirmed")
        model.may_finish.set()
        await room.until("reply_finished")
    assert model.aborts == 0 and spoken == ["Booked."] and len(room.records.all) == 1
    assert service.hung_up.is_set()  # the discarded draft, once the model had loaded
    service.hung_up.clear()
    service.chat = [busy := LazyModel(says("Too late."))]
    draft = asyncio.create_task(reply(llm))
    await asyncio.to_thread(busy.loading.wait, 5)
    draft.cancel()
    assert await asyncio.to_thread(service.hung_up.wait, 5)


async def test_a_slow_load_is_named_and_goes_on(service):
    service.chat = [model := LazyModel(says("Yes."))]
    with pytest.raises(AgentError, match=r"sent nothing for 1 s. It may still be loading model"):
        await reply(llm := client(service, stall_s=0.25))
    model.may_finish.set()
    assert await reply(llm) == "Yes." and model.aborts == 0


@pytest.mark.parametrize(
    ("owner", "behaviour", "line"),
    [
        ("vllm", books(streams(NATIVE)), f"ok      tool calls m (h): called book_table with {A}"),
        (
            "vllm",
            books(spells(WRITTEN)),
            "but as text, which is less sure. With vLLM, start it with --enable-",
        ),
        ("llamacpp", says("Sure."), "called no tool. With llama.cpp, start it with --jinja"),
        ("library", checking(refusing("tools"), says("Hi.")), "'tools'. With Ollama, choose a model"),
        ("unknown", says("Sure."), "--tool-call-parser. With llama.cpp"),
        ("unknown", checking(signed_calls, books(streams(NATIVE))), "FAILED  tool calls: 127.0.0.1"),
    ],
)
async def test_doctor_makes_a_call_or_names_the_servers_flag(service, owner, behaviour, line):
    service.listed, service.chat = [{"id": "model", "owned_by": owner}], [behaviour]
    await (llm := client(service)).prepare(HELLO, Job())
    result = {"check": "tools", "model": "m", "host": "h", "timings": {}} | await doctor._tools(llm, "en")
    assert line in doctor._line(result)
