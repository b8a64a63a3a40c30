"""Checks that a repaired reply is the plain one, token for token, and counts how much of it stood.

python -m benchmarks.repair benchmarks/questions/*.jsonl [--pairs 200] [--model NAME]

Each line of the files has a question's `text`. Its earlier wording lacks the last one, two or three words.
Every other pair is repaired with Lookahead on. The exit status is 1 if any reply differs.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from agent.engines.local.llm import LocalModel
from agent.live.scheduler import Scheduler
from agent.lookahead.decoding import lookahead
from agent.lookahead.guessing import Guesser
from agent.models.defaults import LANGUAGE_MODEL
from agent.models.llm.decoding import Decoding, plain
from agent.models.llm.tree import common_prefix
from agent.personas.assistant import PERSONA
from agent.text.chat import Message

EARLIER_TOKENS = 6  # about as many as work ahead writes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--model", default=LANGUAGE_MODEL)
    options = parser.parse_args()
    lines = [line for file in options.questions for line in file.read_text(encoding="utf-8").splitlines()]
    questions = [json.loads(line)["text"] for line in lines][: options.pairs]
    llm = LocalModel.load(options.model, Scheduler())
    decoding = Decoding(PERSONA.chat("en").max_tokens, llm.tokenizer.stop_tokens)

    def prompt(words: str) -> list[int]:
        return llm.tokenizer.prompt(PERSONA.chat("en", (Message("user", words),)).messages)

    different = three_stood = 0
    for number, final in enumerate(questions):
        first = prompt(" ".join(final.split()[: -1 - number % 3]))
        brief = plain(llm.prefixes, first, replace(decoding, max_tokens=EARLIER_TOKENS))
        earlier = [token for token in brief if token is not None]
        guesser = Guesser() if number % 2 else None
        repairing = lookahead(llm.prefixes, prompt(final), decoding, guesser, llm.costs, earlier=earlier)
        repaired = [token for token in repairing if token is not None]
        expected = [token for token in plain(llm.prefixes, prompt(final), decoding) if token is not None]
        different += repaired != expected
        three_stood += common_prefix(earlier, expected) >= 3
    print(f"{len(questions)} pairs: {different} differ. At least three tokens stood in {three_stood}.")
    sys.exit(bool(different))


if __name__ == "__main__":
    main()
