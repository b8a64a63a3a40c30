import json
from pathlib import Path
from typing import Annotated, Any

from django.core.management.base import CommandParser
from pydantic import BaseModel, Field

from agent.errors import AgentError
from agent.lookahead.guessing import Guesser
from agent.lookahead.timing import timed_reply
from agent.models.llm.decoding import Decoding
from agent.text.chat import Message
from agent.text.fields import must_be, number, whole
from agent.text.json_lines import read_json_lines
from agent.text.validation import validated
from specdemo.management.base import AgentCommand, count_up_to
from specdemo.management.local_model import local_model


class _Sampling(BaseModel):
    temperature: Annotated[float, number(10)] = Field(alias="--temperature")
    top_p: Annotated[float, number(1)] = Field(alias="--top-p")
    seed: Annotated[int, whole(2**63)] = Field(alias="--seed")


class _Line(BaseModel):
    prompt: Annotated[str, must_be("text")]  # not `Text`, whose limit is less than the model's context


class Command(AgentCommand):
    help = 'Run the local language model on lines of {"prompt": …}, each a user message.'

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--prompts", type=Path, required=True)
        parser.add_argument("--lookahead", choices=("on", "off"), default="on")
        parser.add_argument("--max-tokens", type=count_up_to(2048), default=96)
        parser.add_argument("--temperature", type=float, default=0, help="0 is greedy")
        parser.add_argument("--top-p", type=float, default=1)
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")

    def handle(self, *args: Any, **options: Any) -> None:
        given = validated(
            _Sampling, {"--" + name.replace("_", "-"): value for name, value in options.items()}
        )
        sampling = given.temperature, given.top_p, given.seed
        texts = read_json_lines(options["prompts"], _Line, lambda line: line.prompt)
        llm = local_model()
        prompts = [llm.tokenizer.prompt([Message("user", text)]) for text in texts]
        for count, prompt in enumerate(prompts, 1):
            if len(prompt) > llm.model.context:
                raise AgentError(
                    f"Prompt {count} has {len(prompt)} tokens; the model's context is {llm.model.context}."
                )
        decoding = Decoding(
            options["max_tokens"], llm.tokenizer.stop_tokens, *sampling, llm.repetition_penalty
        )
        for prompt in prompts:
            guesser = Guesser() if options["lookahead"] == "on" else None  # each starts with a cold trie
            timed = timed_reply(llm.prefixes, llm.costs, prompt, decoding, guesser)
            text = llm.tokenizer.decode(timed.reply)
            figures = {
                "tokens": timed.tokens,
                "passes": timed.passes,
                "decode_seconds": round(timed.seconds, 4),
            }
            shown = f"{text}\n[{timed.tokens} tokens, {timed.passes} passes, {timed.seconds:.2f} s]\n\n"
            self.stdout.write(json.dumps({"text": text, **figures}) if options["json"] else shown)
            self.stdout.flush()
