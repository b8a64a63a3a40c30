from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from agent.errors import AgentError
from agent.models.llm.kv_cache import ROOM_STEP, CacheFull, bytes_per_token
from agent.models.llm.tokenizer import ChatTokenizer
from agent.models.llm.tree import PREFIX, Tree
from agent.models.llm.tree_model import ContextFull, TreeModel

STORY = (
    "The restaurant opens at six, and the kitchen closes at half past ten. Tables by the window seat two, "
    "and those in the garden seat up to eight. Guests who arrive more than fifteen minutes late may have to "
    "wait at the bar, where we serve olives, bread and a short list of wines from the hills above the town. "
    "On Sundays there is one sitting only, at noon, and the menu is whatever the boats brought in."
)


@pytest.fixture(scope="module")
def story(chat_tokenizer: ChatTokenizer) -> list[int]:
    tokens = chat_tokenizer.encode(STORY)
    assert len(tokens) > ROOM_STEP
    return tokens


def test_it_continues_a_sentence(tree_model: TreeModel, chat_tokenizer: ChatTokenizer) -> None:
    logits = tree_model.step(tree_model.new_cache(), chat_tokenizer.encode("One, two, three, four,"))
    assert chat_tokenizer.decode([int(logits.argmax())]) == " five"


@pytest.fixture(scope="module")
def in_one_pass(tree_model: TreeModel, story: list[int]) -> np.ndarray:
    return tree_model.forward(tree_model.new_cache(), Tree(story))


@pytest.mark.parametrize(("width", "threads"), [(1, 1), (2, 1), (3, 1), (7, 2), (16, 2), (33, 2)])
def test_logits_are_the_same_at_any_width(small_folder, story, in_one_pass, monkeypatch, width, threads):
    monkeypatch.setenv("SPECDEMO_THREADS", str(threads))
    tree_model = TreeModel(small_folder)
    cache, pieces = tree_model.new_cache(), []
    for start in range(0, len(story), width):
        tree = Tree(story[start : start + width])
        pieces.append(tree_model.forward(cache, tree))
        cache.accept(len(tree) - 1)
    assert_array_equal(np.concatenate(pieces), in_one_pass)


@pytest.mark.parametrize("room", [0, 200, 1000])
def test_logits_are_the_same_after_any_prefill_in_any_room(
    tree_model: TreeModel, story: list[int], room: int
) -> None:
    cache = tree_model.new_cache()
    cache.reserve(room)
    for start, end in pairwise([0, 1, 6, 40, ROOM_STEP, len(story) - 1]):
        tree_model.prefill(cache, story[start:end])
    assert_array_equal(tree_model.step(cache, story[-1:]), tree_model.step(tree_model.new_cache(), story))


@pytest.mark.parametrize("seed", range(3))
def test_each_node_of_a_tree_gets_the_logits_of_its_own_branch(
    tree_model: TreeModel, story: list[int], seed: int
) -> None:
    random, tree, cache = np.random.default_rng(seed), Tree(), tree_model.new_cache()
    while len(tree) < 12:
        tree.add([int(random.choice(story))], parent=int(random.integers(PREFIX, len(tree))))
    tree_model.prefill(cache, story[:20])
    for node, logits in enumerate(tree_model.forward(cache, tree)):
        assert_array_equal(logits, tree_model.step(cache.fork(), [tree.tokens[n] for n in tree.path(node)]))


def test_accepting_a_path_leaves_no_trace_of_the_others(tree_model: TreeModel, story: list[int]) -> None:
    cache, tree = tree_model.new_cache(), Tree([story[0], 500, 501])
    tree.add([600, 601])
    path = tree.add(story[:5])
    assert len(tree) == 9  # the first token is shared
    tree_model.forward(cache, tree, rows=[])
    cache.accept(path[3])
    assert cache.tokens == story[:4]
    assert_array_equal(tree_model.step(cache, story[4:8]), tree_model.step(tree_model.new_cache(), story[:8]))


def test_a_fork_and_its_truncated_source_go_their_own_ways(tree_model: TreeModel, story: list[int]) -> None:
    cache = tree_model.new_cache()
    tree_model.prefill(cache, story[:30])
    fork = cache.fork(20)
    cache.truncate(10)
    for handle, tokens in ((cache, [*story[:10], 500, 501]), (fork, story[:22])):
        assert_array_equal(
            tree_model.step(handle, tokens[-2:]), tree_model.step(tree_model.new_cache(), tokens)
        )


def test_a_tree_cannot_be_accepted_after_its_prefix_changed(tree_model: TreeModel) -> None:
    cache = tree_model.new_cache()
    tree_model.prefill(cache, [500, 501])
    tree_model.forward(cache, Tree([502]))
    cache.truncate(1)
    with pytest.raises(ValueError, match="No tree"):
        cache.accept(0)


@pytest.mark.parametrize("tokens", [[], [-1], [10**6]])
def test_a_pass_needs_real_tokens(tree_model: TreeModel, tokens: list[int]) -> None:
    with pytest.raises(ValueError, match="vocabulary"):
        tree_model.forward(tree_model.new_cache(), Tree(tokens))


def test_all_caches_share_one_cap(small_folder: Path, tree_model: TreeModel) -> None:
    one_cache = ROOM_STEP * bytes_per_token(tree_model.architecture)
    model = TreeModel(small_folder, memory_cap=2 * one_cache)
    cache = model.new_cache()
    model.prefill(cache, [500, 501])
    fork = cache.fork()
    with pytest.raises(CacheFull):
        cache.fork()
    fork.release()
    assert model.memory.used == one_cache
    assert cache.fork().tokens == [500, 501]
    assert model.memory.used == one_cache  # a dropped handle gives its memory back too


def test_the_context_limits_depth_not_width(small_folder: Path, story: list[int]) -> None:
    model = TreeModel(small_folder, context=8)
    cache, tree = model.new_cache(), Tree([500, 501])
    model.prefill(cache, story[:6])
    tree.add([600, 601])
    assert len(model.forward(cache, tree)) == 4
    with pytest.raises(ContextFull, match=r"9 tokens .* context of 8"):
        model.prefill(cache, story[6:9])
    assert cache.tokens == story[:6]


def test_a_damaged_conversion_says_what_to_delete(small_folder: Path, tmp_path: Path) -> None:
    (tmp_path / "config.json").write_bytes((small_folder / "config.json").read_bytes())
    with pytest.raises(AgentError, match="delete that folder"):
        TreeModel(tmp_path)
