"""Whole scenario files: a plain scenario, with the keys that script the other techniques."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidateAs

from agent.fusion.policies import POLICIES
from agent.lessons.mechanisms.sampled_rag import SampledRagFile
from agent.lessons.mechanisms.scripted_fusion import ScriptedSounds
from agent.lessons.mechanisms.scripted_rag import ScriptedRag, ScriptedRagFile
from agent.lookahead.guessing import MOST_GUESSES
from agent.simulation import scenario as plain
from agent.text.fields import Items, KnownKeys, Text, one_of, whole


@dataclass(frozen=True)
class Timing(plain.Timing):
    pass_ms: plain.Milliseconds = 40
    guess_ms: plain.Milliseconds = 8
    small_word_ms: plain.Milliseconds = 3
    large_word_ms: plain.Milliseconds = 15


@dataclass(frozen=True)
class Guessing(KnownKeys):
    guess_length: Annotated[int, whole(MOST_GUESSES)] | None = None  # None: cut by cost
    repeat_percent: Annotated[int, whole(100)] = 100


@dataclass(frozen=True)
class Utterance(plain.Utterance):
    # If given, the transcript is the result of the beam search on these sounds.
    hearing: Annotated[ScriptedSounds | None, ValidateAs(ScriptedSounds, lambda sounds: sounds)] = None


def _rag(given: dict[str, Any]) -> ScriptedRag:
    return (SampledRagFile if "subsets" in given else ScriptedRagFile).model_validate(given).findings()


@dataclass(frozen=True)
class ScriptedReply(plain.ScriptedReply):
    rag: Annotated[ScriptedRag | None, ValidateAs(dict[str, Any], _rag)] = None
    reworded: Items[Text] = ()  # these repeat less of the prompt than `say` does, the least first

    def wording(self, repeat_percent: int) -> str:
        return (*self.reworded, self.say)[round(len(self.reworded) * repeat_percent / 100)]


@dataclass(frozen=True)
class Scenario(plain.Scenario):
    timing: Annotated[Timing, Field(default=Timing())]
    user: Annotated[Items[Utterance], plain.IN_ORDER]
    replies: Items[ScriptedReply]
    prompt: Text = ""  # if given, replies are written pass by pass
    fusion: Annotated[str, one_of(POLICIES)] = "delayed"
    guessing: Guessing | None = None  # if given, each pass's trace also has the trie and the cost


_SCENARIO = TypeAdapter(Scenario)


def load_scenario(path: str | Path) -> Scenario:
    return plain.load_json(Path(path), plain.LARGEST_FILE_BYTES, parse_scenario)


def parse_scenario(data: Any) -> Scenario:
    return plain.parse_as(_SCENARIO, data)
