"""Lookahead against plain decoding, with a real model."""

import gc
import weakref
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.engines.local.llm import LocalModel
from agent.engines.protocols import Chat, Job, NoConversation
from agent.live.scheduler import Scheduler
from agent.lookahead.decoding import lookahead
from agent.lookahead.guessing import Guesser
from agent.models.llm.costs import PassCosts
from agent.models.llm.decoding import Decoding, plain
from agent.models.llm.prefix_cache import PrefixCache
from agent.models.llm.tree_model import ContextFull, TreeModel, converted_model
from agent.text.chat import Message

SOURCE = "HuggingFaceTB/SmolLM2-135M-Instruct"
FREE = PassCosts({1: 1.0, 1000: 1.0})  # so that every guess is checked, whatever this machine's speed
COUNTING = "one two three four five six seven eight. " * 3 + "one two"


@pytest.fixture(scope="module")
def llm():
    engine = LocalModel.load(SOURCE, Scheduler())
    engine.costs = FREE
    return engine


def tokens_of(steps):
    return [token for token in steps if token is not None]


def knowing(*texts):
    guesser = Guesser()
    for text in texts:
        for end in range(1, len(text) + 1):
            guesser.trie.add_output(text[:end])
    return guesser


def both_ways(prefixes, prompt, decoding, guesser=None):
    """By default the trie knows the right reply, and more after it."""
    expected, passes = tokens_of(plain(prefixes, prompt, decoding)), []
    unending = replace(decoding, max_tokens=decoding.max_tokens + 4, stop_tokens=())
    guesser = guesser or knowing([*prompt[-11:], *tokens_of(plain(prefixes, prompt, unending))])
    assert tokens_of(lookahead(prefixes, prompt, decoding, guesser, FREE, passes.append)) == expected
    assert len(passes) <= len(expected) + 1  # the end token is chosen too
    return expected, passes


def asking(llm, text):
    return llm.tokenizer.prompt([Message("user", text)])


@pytest.fixture(scope="module")
def rivers(llm):
    """A prompt, a way to decode and the plain reply: once greedy, and once sampled."""
    prompt = asking(llm, "Name three rivers.")
    ways = [Decoding(10, llm.tokenizer.stop_tokens, temperature, seed=3) for temperature in (0, 0.9)]
    return [(prompt, way, tokens_of(plain(llm.prefixes, prompt, way))) for way in ways]


@settings(max_examples=25)
@given(st.data())
def test_whatever_the_trie_holds_the_output_is_that_of_plain_decoding(llm, rivers, data):
    prompt, decoding, expected = data.draw(st.sampled_from(rivers))
    right = [*prompt[-4:], *expected]
    noise = st.lists(st.sampled_from([*right, llm.tokenizer.end_token, 17]), max_size=6)
    spoilt = st.builds(
        lambda cut, wrong: right[:cut] + wrong + right[cut:], st.integers(0, len(right)), noise
    )
    guesser, passes = knowing(*data.draw(st.lists(spoilt, max_size=4))), []
    assert tokens_of(lookahead(llm.prefixes, prompt, decoding, guesser, FREE, passes.append)) == expected
    assert len(passes) <= len(expected) + 1


def test_it_stops_at_an_end_token_inside_a_run_of_right_guesses(llm):
    prompt = llm.tokenizer.encode(COUNTING)
    (six,) = llm.tokenizer.encode(" six")
    guesser = Guesser()
    guesser.guess = lambda tokens, costs, deepest, _stops: Guesser.guess(guesser, tokens, costs, deepest, ())
    reply, passes = both_ways(llm.prefixes, prompt, Decoding(20, {six}), guesser)
    assert llm.tokenizer.decode(reply) == " three four five"
    assert len(passes) == 1 and len(passes[0].guesses) > 4


@pytest.mark.parametrize("limit", [0, 1, 2, 5])
def test_it_keeps_to_the_token_limit(llm, limit):
    reply, passes = both_ways(llm.prefixes, llm.tokenizer.encode(COUNTING), Decoding(limit))
    assert len(reply) == limit and len(passes) == min(limit, 1)


@pytest.mark.parametrize("turns", [0, 6])
def test_a_prompt_may_have_no_end_token_or_many(llm, turns):
    history = [Message("user", "Hi."), Message("assistant", "Hello there.")] * turns
    prompt = (
        llm.tokenizer.prompt([*history, Message("user", "Hi.")]) if turns else llm.tokenizer.encode(COUNTING)
    )
    assert prompt.count(llm.tokenizer.end_token) in (0, 2 * turns + 2)
    reply, passes = both_ways(llm.prefixes, prompt, Decoding(8, llm.tokenizer.stop_tokens), Guesser())
    assert len(passes) < len(reply)


def test_a_repetition_penalty_ends_a_loop_and_lookahead_gives_the_same_reply(llm):
    prompt = llm.tokenizer.encode("I like it. I like it. I like it.")
    looping, _ = both_ways(llm.prefixes, prompt, Decoding(16))
    penalised, passes = both_ways(llm.prefixes, prompt, Decoding(16, repetition_penalty=1.3))
    assert llm.tokenizer.decode(looping) == " I like it." * 4
    assert "I like it." not in llm.tokenizer.decode(penalised)
    assert len(passes) < len(penalised)
    both_ways(llm.prefixes, prompt, Decoding(16, repetition_penalty=1.3), knowing([*prompt, *looping]))


async def test_replies_follow_the_models_penalty_and_are_the_same_each_time(llm, monkeypatch):
    async def reply(lookahead):
        chat = Chat((Message("user", "Say: no no no no no no no no"),), max_tokens=12, lookahead=lookahead)
        return "".join([piece async for piece in llm.generate(chat, Job())])

    greedy = await reply(lookahead=False)
    monkeypatch.setattr(llm, "repetition_penalty", 1.3)
    assert greedy != await reply(lookahead=False) == await reply(lookahead=True)


def test_sampling_follows_its_seed_temperature_and_top_p(llm):
    prompt, sampling = asking(llm, "Tell a story."), Decoding(10, temperature=1.2, seed=1)
    ways = [sampling, replace(sampling, seed=2), replace(sampling, top_p=0), replace(sampling, temperature=0)]
    first, other_seed, narrow, greedy = (both_ways(llm.prefixes, prompt, way)[0] for way in ways)
    assert other_seed != first != greedy == narrow


def test_a_rejected_branch_leaves_no_row_in_the_cache(llm):
    prompt = llm.tokenizer.encode(COUNTING)
    prefixes = PrefixCache(llm.model)
    guesser = knowing([*prompt[-11:], *llm.tokenizer.encode(" three nine ten")])
    passes = []
    reply = tokens_of(lookahead(prefixes, prompt, Decoding(8), guesser, FREE, passes.append))
    assert len(passes[0].guesses) > len(passes[0].accepted) > 0
    tokens = prompt + reply
    with pytest.raises(StopIteration) as caught_up:  # at once, so from Lookahead's own cache
        next(prefixes.catch_up(tokens))
    cache = caught_up.value.value
    assert len(cache) == len(tokens) - 1
    assert (llm.model.step(cache, tokens[-1:]) == llm.model.step(llm.model.new_cache(), tokens)).all()


def test_it_ends_at_the_context_limit_as_plain_decoding_does(llm):
    prompt = llm.tokenizer.encode(COUNTING)
    prefixes = PrefixCache(TreeModel(converted_model(SOURCE), context=len(prompt) + 4))
    assert len(both_ways(prefixes, prompt, Decoding(50))[0]) == 5
    with pytest.raises(ContextFull):
        tokens_of(lookahead(prefixes, prompt * 2, Decoding(5), Guesser(), FREE))


async def passes_for(llm, owner, *, stop_after=None, **options):
    passes, pieces = [], []
    job = Job(trace=lambda kind, details: kind == "pass" and passes.append(details), owner=owner)
    stream = llm.generate(Chat((Message("user", "Describe a lighthouse."),), 16, **options), job)
    async for piece in stream:
        pieces.append(piece)
        if len(pieces) == stop_after:
            await stream.aclose()
    return "".join(pieces), passes


async def test_a_discarded_draft_helps_its_own_conversation_and_no_other(llm):
    talker, other = NoConversation(), NoConversation()
    text, cold = await passes_for(llm, NoConversation())
    await passes_for(llm, talker, stop_after=10)
    assert await passes_for(llm, other) == (text, cold)
    again, warm = await passes_for(llm, talker)
    assert again == text and len(warm) < len(cold) - 5
    told = (
        guess["text"]
        for made in warm
        for guess in [*made["guesses"], {"text": made["generated"]}]
        if guess.get("accepted", True)
    )
    assert "".join(told) == text
    assert await passes_for(llm, talker, lookahead=False) == (text, [])


async def test_a_trie_ends_with_its_conversation(llm):
    owner = NoConversation()
    await passes_for(llm, owner)
    trie = weakref.ref(llm._guessers[owner].trie)
    await passes_for(llm, NoConversation())  # the worker holds its last job
    del owner
    gc.collect()
    assert trie() is None


@pytest.mark.parametrize("with_lookahead", [True, False])
@pytest.mark.parametrize(("right", "wrong"), [(0, "Bananas are"), (3, " bananas"), (11, "")])
async def test_a_repaired_reply_is_the_plain_one_and_tells_what_stood(llm, right, wrong, with_lookahead):
    chat = Chat((Message("user", "Name three rivers."),), max_tokens=12, lookahead=False)
    expected, traces = [piece async for piece in llm.generate_scored(chat, Job())], {}
    stands = "".join(piece.text for piece in expected[:right])
    chat = replace(chat, lookahead=with_lookahead, earlier_reply=stands + wrong)
    assert [piece async for piece in llm.generate_scored(chat, Job(trace=traces.__setitem__))] == expected
    assert traces.get("repair") == ({"tokens": right, "text": stands} if right else None)
