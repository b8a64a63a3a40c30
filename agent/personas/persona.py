"""Who answers: a prompt, examples, words to expect and tools."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from agent.engines.protocols import Chat
from agent.personas.facts import FactSheet
from agent.personas.mcp.server import McpServer
from agent.personas.schema_tool import SchemaTool, told_apart
from agent.personas.tools import Tool
from agent.text.chat import Message
from agent.text.words import has_chinese

T = TypeVar("T")


@dataclass(frozen=True)
class Persona:
    """Each mapping is by language, "en" or "zh". If only one is given, it is used for both."""

    name: str
    title: Mapping[str, str]
    prompt: Mapping[str, str]
    try_saying: Mapping[str, str]
    # A small model needs some examples.
    examples: Mapping[str, Sequence[tuple[str, str]]] = field(default_factory=dict)
    vocabulary: Mapping[str, Sequence[str]] = field(default_factory=dict)  # biases the recogniser
    functions: Sequence[Callable[..., Any] | Tool] = ()
    reads_documents: bool = False  # then RAG answers, with prompts of its own and no tools
    sheet: FactSheet | None = None
    admits_doubt: bool = False  # it says when a local model is not sure of a fact
    description: Mapping[str, str] = field(default_factory=dict)  # a line on what it can do, for the page
    suggestions: Mapping[str, Sequence[str]] = field(default_factory=dict)  # sentences for a visitor to tap
    server: McpServer | None = None

    @property
    def tools(self) -> tuple[Tool, ...]:
        """With its server's, once that has answered. Of two with the same name, its own counts."""
        if not self.server:
            return self._own_tools
        return told_apart(
            tuple({tool.name: tool for tool in (*self.server.tools, *self._own_tools)}.values())
        )

    @cached_property
    def _own_tools(self) -> tuple[Tool, ...]:
        return told_apart(tuple(each if isinstance(each, Tool) else Tool(each) for each in self.functions))

    @property
    def simulated(self) -> bool:
        """Whether any of its tools only gives a sample result."""
        return any(isinstance(tool, SchemaTool) and tool.simulated for tool in self.tools)

    @property
    def can_act(self) -> bool:
        return bool(self.server) or not all(tool.read_only for tool in self.tools)

    @staticmethod
    def in_language(versions: Mapping[str, T], language: str) -> T:
        return versions[language] if language in versions else next(iter(versions.values()))

    def words_to_expect(self, language: str) -> tuple[str, ...]:
        return tuple(self.vocabulary.get(language, ()))

    def example_sentences(self, language: str) -> tuple[str, ...]:
        """What its users are known to say."""
        said = [sentence for tool in self.tools for sentence in tool.cues.examples]
        said += [sentence for fact in (self.sheet.facts if self.sheet else ()) for sentence in fact.examples]
        said += [sentence for sentence, _ in self.examples.get(language, ())]
        return tuple(sentence for sentence in said if has_chinese(sentence) == (language == "zh"))

    def described(self, language: str) -> str:
        """Without a description, the first line of each tool's says what it can do."""
        if self.description:
            return self.in_language(self.description, language)
        return " ".join(tool.description.partition("\n")[0] for tool in self.tools).strip()

    def suggested(self, language: str) -> tuple[str, ...]:
        """Without suggestions, some of its examples."""
        if self.suggestions:
            return tuple(self.in_language(self.suggestions, language))
        whole = tuple(sentence for sentence in self.example_sentences(language) if "…" not in sentence)
        return whole[:3] or (self.in_language(self.try_saying, language),)

    def opening(self, language: str) -> tuple[Message, ...]:
        """What a language model reads before the history."""
        messages = [Message("system", self.in_language(self.prompt, language))]
        for said, answer in self.examples.get(language, ()):
            messages += [Message("user", said, example=True), Message("assistant", answer, example=True)]
        return tuple(messages)

    def chat(self, language: str, messages: tuple[Message, ...] = (), **options: Any) -> Chat:
        return Chat((*self.opening(language), *messages), tools=self.tools, language=language, **options)
