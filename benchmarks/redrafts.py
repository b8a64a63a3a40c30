"""How many passes a second draft needs, with and without the discarded first draft in the trie.

python -m benchmarks.redrafts
"""

from agent.engines.local.llm import LocalModel
from agent.live.scheduler import Scheduler
from agent.lookahead.guessing import Guesser
from agent.lookahead.timing import timed_reply
from agent.models.defaults import LANGUAGE_MODEL
from agent.models.llm.decoding import Decoding
from agent.personas.assistant import PERSONA
from agent.text.chat import Message

TURNS = (  # what is said before the pause, and after it
    ("What is the tallest mountain", "in Africa?"),
    ("Why do cats purr", "when they are happy?"),
    ("How does a rainbow form", "after a storm?"),
    ("Who painted the Mona Lisa", "and when?"),
    ("What is photosynthesis", "in simple words?"),
    ("How far away is the Moon", "in miles?"),
    ("Tell me about Saturn", "and its rings."),
    ("What do bees eat", "in winter?"),
    ("How do I boil an egg", "please?"),
    ("What is the largest animal", "on land?"),
    ("Why is the sea salty", "do you know?"),
    ("What causes earthquakes", "in Japan?"),
)


def main() -> None:
    llm = LocalModel.load(LANGUAGE_MODEL, Scheduler())
    decoding = Decoding(96, llm.tokenizer.stop_tokens)

    def draft(words: str, guesser: Guesser) -> tuple[int, int]:
        prompt = llm.tokenizer.prompt([*PERSONA.opening("en"), Message("user", words)])
        timed = timed_reply(llm.prefixes, llm.costs, prompt, decoding, guesser)
        return timed.tokens, timed.passes

    tokens = cold = warm = 0
    for before, after in TURNS:
        draft(before, guesser := Guesser())
        warm += draft(f"{before} {after}", guesser)[1]
        count, passes = draft(f"{before} {after}", Guesser())
        tokens, cold = tokens + count, cold + passes
    print(
        f"{len(TURNS)} second drafts, {tokens} tokens: {cold} passes alone, {warm} after the discarded draft"
    )


if __name__ == "__main__":
    main()
