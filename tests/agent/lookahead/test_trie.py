import random

from hypothesis import given
from hypothesis import strategies as st

from agent.lookahead.echoes import MOST_WORDS, echoes
from agent.lookahead.guessing import Guesser
from agent.lookahead.trie import Trie

TOKENS = st.lists(st.integers(0, 4), max_size=40)
FREE = [1.0] * 16


def contents(node, path=()):
    found = {}
    for token, child in node.children.items():
        found |= {(*path, token): (child.in_prompt, child.in_output), **contents(child, (*path, token))}
    return found


def generate(trie, tokens):
    for end in range(1, len(tokens) + 1):
        trie.add_output(tokens[:end])


@given(TOKENS, TOKENS, TOKENS)
def test_prompts_leave_nothing_behind_even_when_they_overlap(first, second, output):
    trie, untouched = Trie(50), Trie(50)
    with trie.holding(first):
        generate(trie, output)
        with trie.holding(second):
            pass
    generate(untouched, output)
    assert contents(trie.root) == contents(untouched.root)


def test_the_longest_suffix_wins_and_a_prompt_outranks_an_output():
    trie = Trie()
    generate(trie, [1, 2, 9])
    with trie.holding([1, 2, 3, 7, 2, 4]):
        length, followers = trie.longest_match([8, 1, 2])
        assert length == 2 and set(followers) == {3, 9}
        assert followers[3].weight > followers[9].weight
    assert set(trie.longest_match([8, 1, 2])[1]) == {9}


def test_the_trie_stays_bounded_and_keeps_what_is_frequent():
    trie, chance = Trie(2000), random.Random(0)
    for _ in range(200):
        generate(trie, [1, 2, 3, *(chance.randrange(10, 5000) for _ in range(20))])
        assert len(contents(trie.root)) <= 2000
    assert set(trie.longest_match([1, 2])[1]) == {3}


def guessed(prompt, tokens, costs, **options):
    guesser = Guesser(**options)
    with guesser.trie.holding(prompt):
        return [guess.path for guess in guesser.guess(tokens, costs, deepest=99, stop_tokens={0})]


def test_a_tree_has_branches_where_the_text_went_two_ways():
    prompt = [1, 2, 3, 4, 5, 0, 1, 2, 3, 6, 7, 0]
    assert guessed(prompt, [1, 2, 3], FREE) == [(4,), (6,), (4, 5), (6, 7)]
    assert guessed(prompt, [1, 2, 3], FREE, branches=False) == [(4,), (4, 5)]


def test_the_dearer_a_wide_pass_the_smaller_the_tree():
    prompt = list(range(1, 40))
    sizes = [len(guessed(prompt, prompt[:6], [1 + each * n for n in range(16)])) for each in (0, 0.2, 1)]
    assert sizes[0] == 15 > sizes[1] > sizes[2] == 0


def test_a_weak_match_gets_no_guess():
    assert guessed([1, 2, 3], [1], [1 + 0.2 * n for n in range(16)]) == []


def test_a_question_is_turned_round_into_the_openings_of_a_reply():
    assert "The capital of Kenya is" in echoes("What is the capital of Kenya?")
    assert echoes("Why?") == echoes("") == []
    assert len(echoes("word " * 1000)) < MOST_WORDS
