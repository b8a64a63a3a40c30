"""Keeps the import names of earlier releases working. When you move or rename something, add a row."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# Each old name, and where it is now, both inside `agent`. An attribute is listed under its module's new name.
OLD_NAMES = {
    "conversation.overlap": "conversation.replies.overlap",
    "conversation.reply": "conversation.replies.reply",
    "conversation.speaker": "conversation.replies.speaker",
    "conversation.tools": "conversation.replies.tools",
    "conversation.writer": "conversation.replies.writer",
    "documents.encodings": "documents.formats",
    "engines.addresses": "engines.environment",
    "engines.ctc": "engines.local.ctc",
    "engines.edge": "engines.hosted.edge",
    "engines.form_filling": "engines.local.form_filling",
    "engines.local_llm": "engines.local.llm",
    "engines.long_reads": "engines.local.long_reads",
    "engines.meter": "engines.hosted.meter",
    "engines.openai_llm": "engines.hosted.openai_llm",
    "engines.openai_service": "engines.hosted.openai_service",
    "engines.openai_stt": "engines.hosted.openai_stt",
    "engines.piper": "engines.local.piper",
    "engines.pronunciation": "engines.local.pronunciation",
    "engines.stalls": "engines.hosted.stalls",
    "engines.whisper": "engines.local.whisper",
    "lessons.passages": "lessons.texts",
    "models.adapter": "models.llm.adapter",
    "models.bert_layers": "models.onnx.bert_layers",
    "models.context": "models.llm.context",
    "models.costs": "models.llm.costs",
    "models.decoding": "models.llm.decoding",
    "models.graph_writer": "models.onnx.graph_writer",
    "models.grove": "models.llm.growing_tree",
    "models.kv_cache": "models.llm.kv_cache",
    "models.llama_graph": "models.onnx.llama_graph",
    "models.piper_voices": "models.speech.piper_voices",
    "models.prefix_cache": "models.llm.prefix_cache",
    "models.scoring": "models.llm.scoring",
    "models.sessions": "models.onnx.sessions",
    "models.tokenizer": "models.llm.tokenizer",
    "models.tree": "models.llm.tree",
    "models.tree_model": "models.llm.tree_model",
    "models.wav2vec2": "models.speech.wav2vec2",
    "models.wav2vec2_conversion": "models.onnx.wav2vec2_conversion",
    "models.whisper": "models.speech.whisper",
    "models.whisper_conversion": "models.onnx.whisper_conversion",
    "personas.intents.requests:read_request": "personas.intents.dialogue:read_request",
    "personas.phrasing": "personas.intents.phrasing",
    "personas.requests": "personas.intents.requests",
    "personas.said": "personas.intents.said",
    "runtime.catalogue": "engines.selection",
    "runtime.checkup": "engines.checkup",
    "runtime.comparison": "compare.comparison",
    "runtime.driver": "conversation.driver",
    "runtime.fairness": "compare.fairness",
    "runtime.fields": "text.fields",
    "runtime.json_lines": "text.json_lines",
    "runtime.listener": "live.listener",
    "runtime.loading": "engines.loading",
    "runtime.player": "live.player",
    "runtime.playhead": "conversation.replies.playhead",
    "runtime.questions": "rag.questions",
    "runtime.recording.file": "recordings.file",
    "runtime.recording.log_check": "recordings.log_check",
    "runtime.recording.shapes": "recordings.field_check",
    "runtime.recording.sound": "recordings.sound",
    "runtime.recording.stored": "recordings.stored",
    "runtime.recording.turns": "recordings.turns",
    "runtime.replay": "live.replay",
    "runtime.runner": "live.runner",
    "runtime.scenario": "simulation.scenario",
    "runtime.scheduler": "live.scheduler",
    "runtime.scripted_fusion": "simulation.scripted_fusion",
    "runtime.scripted_passes": "simulation.scripted_passes",
    "runtime.scripted_rag": "simulation.scripted_rag",
    "runtime.shelf": "live.pool",
    "runtime.simulator": "simulation.simulator",
    "runtime.tasks": "tasks",
    "runtime.tool_calls": "live.tool_calls",
    "runtime.transcriber": "live.transcriber",
    "runtime.typist": "live.typist",
    "runtime.waveform": "live.waveform",
    "audio.voice_activity:Stretch": "audio.voice_activity:Segment",
    "conversation.machine:SHORTEST_REST_MS": "conversation.draft_policy:SHORTEST_REST_MS",
    "engines.loading:is_at_hand": "engines.loading:is_downloaded",
    "engines.loading:rag_of": "rag.loading:rag_of",
    "engines.protocols:Stranger": "engines.protocols:NoConversation",
    "fusion.search:Call": "fusion.search:ScoringCall",
    "fusion.stream:Transcript": "fusion.stream:SegmentSearch",
    "lessons.reading:TABLE_COLUMNS": "lessons.figures:COLUMNS",
    "lessons.showing:Question": "lessons.showing:Quiz",
    "lessons.texts:Passage": "lessons.texts:TextTemplate",
    "live.player:Clip": "live.player:ChunkAudio",
    "live.pool:Shelf": "live.pool:EnginePool",
    "lookahead.guessing:Guess": "lookahead.guessing:GuessedToken",
    "models.llm.growing_tree:Grove": "models.llm.growing_tree:GrowingTree",
    "models.onnx.sessions:breakable": "models.onnx.sessions:cancellable_run",
    "models.speech.piper_voices:is_at_hand": "models.speech.piper_voices:is_downloaded",
    "rag.answering:Drafter": "rag.answering:AnswerDrafter",
    "rag.training.examples:Case": "rag.training.examples:TrainingQuestion",
    "rag.training.examples:case_of": "rag.training.examples:training_question_of",
    "recordings.field_check:FIGURES": "recordings.turns:FIGURES",
    "recordings.field_check:LATEST_MS": "conversation.log:LATEST_MS",
    "recordings.field_check:LONGEST_TEXT": "conversation.log:LONGEST_TEXT",
    "recordings.field_check:MOST_CALLS": "conversation.log:MOST_CALLS",
    "recordings.field_check:MOST_GUESSES": "conversation.log:MOST_GUESSES",
    "recordings.field_check:MOST_PASSAGES": "conversation.log:MOST_PASSAGES",
    "simulation.scripted_fusion:Hearing": "simulation.scripted_fusion:ScriptedSounds",
}
OLD_PACKAGES = ("runtime", "runtime.recording")


class OldNameFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != "agent":
            return None
        if module in OLD_PACKAGES:
            return ModuleSpec(name, None, is_package=True)
        if module in OLD_NAMES:
            return ModuleSpec(name, _MovedModule(name, ""))
        has_old_attributes = any(old.startswith(f"{module}:") for old in OLD_NAMES)
        if spec := PathFinder.find_spec(name, path) if has_old_attributes else None:
            spec.loader = _WithOldAttributes(name, str(spec.origin))
        return spec


class _MovedModule(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        """Both names give the same module, so its classes are the same too."""
        sys.modules[self.name] = import_module(f"agent.{OLD_NAMES[self.name.removeprefix('agent.')]}")


class _WithOldAttributes(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def old_attribute(attribute: str) -> Any:
            if new := OLD_NAMES.get(f"{self.name.removeprefix('agent.')}:{attribute}"):
                return resolve_name(f"agent.{new}")
            raise AttributeError(f"module {self.name!r} has no attribute {attribute!r}")

        vars(module)["__getattr__"] = old_attribute
        super().exec_module(module)
