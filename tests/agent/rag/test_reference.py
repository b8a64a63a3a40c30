"""Against transformers and PEFT in float32, one whole text at a time. What differs is the cost of 8 bits."""

import json
import math
import signal
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from agent.documents.passages import Passage
from agent.engines.protocols import Job
from agent.models import defaults, embedder
from agent.models.llm import tree_model
from agent.models.llm.adapter import WEIGHTS
from agent.models.store import cache_folder, fetch
from agent.rag.drafting import BUILT_IN, LocalDrafter
from agent.rag.prompts import WORDINGS
from agent.rag.training.examples import Example
from specdemo.serving.engines import engine_pool
from tests.support.notes import CHINESE, NOTES, QUESTION
from tests.support.serving import MANAGE

pytestmark = pytest.mark.on_demand
ENGLISH = WORDINGS["en"]
DOWNLOADS = cache_folder() / "downloads"
TOLERANCE = {"draft": 0.1, "consistency": 0.1, "reflection": 0.5}  # in nats. The last rests on one token
CASES = [
    (QUESTION, "Amber Hall", 0),
    ("When is the report due?", "14 March", 2),
    ("Where is the trip?", "salt", 5),
]


class Naive:
    def __init__(self, name, adapter=None):
        import peft
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        folder = fetch(name, tree_model.FILES)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        self.model = peft.PeftModel.from_pretrained(model, adapter) if adapter else model

    def mean_log_probability(self, messages, written, text):
        """Of `text`, after the reply has started with `written`."""
        import torch

        lines = [{"role": message.role, "content": message.text} for message in messages]
        prompt = self.tokenizer.apply_chat_template(lines, add_generation_prompt=True, tokenize=False)
        before, tokens = self.tokenizer.encode(prompt + written), self.tokenizer.encode(text)
        with torch.no_grad():
            rows = self.model(torch.tensor([before + tokens])).logits[0, len(before) - 1 : -1].log_softmax(-1)
        return rows[range(len(tokens)), tokens].mean().item()


async def test_the_three_scores_agree(generative):
    rag = generative
    drafter, verifier = Naive(defaults.DRAFTER, BUILT_IN), Naive(defaults.LANGUAGE_MODEL)
    for question, _, rank in CASES:
        subsets = [[Passage("", "", NOTES[rank]), Passage("", "", NOTES[other])] for other in (1, 3)]
        drafts = await rag.drafter.drafts(question, subsets, ENGLISH, Job(), lookahead=True)
        for subset, draft in zip(
            subsets, await rag.verifier.scored(question, drafts, ENGLISH, Job()), strict=True
        ):
            shown = ENGLISH.for_drafter(question, subset, tuned=True)
            rationale, answer = f"Because: {draft.rationale}", f"\nAnswer: {draft.answer}"
            both = [
                drafter.mean_log_probability(shown, *part) for part in (("", rationale), (rationale, answer))
            ]
            chat, claim = ENGLISH.for_verifier(question), ENGLISH.claim(draft.rationale, draft.answer)
            expected = {
                "draft": math.log(sum(map(math.exp, both))),
                "consistency": verifier.mean_log_probability(chat, "", claim),
                "reflection": verifier.mean_log_probability(chat, claim + ENGLISH.reflecting, " Yes"),
            }
            assert draft.scores() == {
                name: pytest.approx(expected[name], abs=most) for name, most in TOLERANCE.items()
            }


def test_the_embeddings_agree(rag):
    import torch
    from transformers import BertModel, PreTrainedTokenizerFast

    folder = fetch(defaults.EMBEDDER, embedder.FILES)
    model, tokenizer = BertModel.from_pretrained(folder), PreTrainedTokenizerFast.from_pretrained(folder)
    for text in (NOTES[0], CHINESE[0]):
        with torch.no_grad():
            mean = model(torch.tensor([tokenizer.encode(text)])).last_hidden_state[0].mean(0).numpy()
        assert rag.embedder.embed(text) @ mean / np.linalg.norm(mean) > 0.999


def logits_of(kind, name, question, text):
    import torch
    import transformers

    folder = fetch(name, embedder.FILES)
    pair = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(question, text)
    model = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(folder)
    with torch.no_grad():
        types = torch.tensor([pair.type_ids]) * (model.config.type_vocab_size > 1)
        return pair, model(torch.tensor([pair.ids]), token_type_ids=types)


def test_the_rerankers_agree(rag):
    for model, name, question, text in (
        (rag.rerankers.english, defaults.RERANKER, QUESTION, NOTES[3]),
        (rag.rerankers.multilingual, defaults.MULTILINGUAL_RERANKER, "在哪里考试？", CHINESE[1]),
    ):
        expected = logits_of("SequenceClassification", name, question, text)[1].logits.item()
        assert model.judge(question, text).logit == pytest.approx(expected, abs=0.25)


def test_the_reader_agrees(rag):
    pair, read = logits_of("QuestionAnswering", defaults.READER, QUESTION, NOTES[0])
    (start, first), (end, last) = (
        row[0].log_softmax(0).max(0) for row in (read.start_logits, read.end_logits)
    )
    span = rag.drafter.reader.find(QUESTION, NOTES[0])
    assert (span.start, span.end) == (pair.offsets[first][0], pair.offsets[last][1])
    assert span.log_probability == pytest.approx((start + end).item(), abs=0.1)


async def test_training_goes_on_after_it_was_killed_and_its_drafter_loads(tmp_path, monkeypatch):
    lines = {
        "passages": [{"id": number, "text": text} for number, text in enumerate(NOTES)],
        "questions": [{"question": q, "answers": [a], "passage_id": rank} for q, a, rank in CASES],
    }
    for name, items in lines.items():
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, items)), encoding="utf-8")
    out = tmp_path / "drafter"
    command = [*MANAGE, "train_drafter", "--qa", tmp_path, "--out", out, "--epochs", "1"]

    def kill_and_resume():
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
            next(line for line in first.stderr if line.startswith("Writing rationales: 1 of 3"))
            first.send_signal(signal.SIGKILL)
        with (out / "rationales.jsonl").open("a", encoding="utf-8") as file:
            file.write('{"task": ["cut sh')
        return subprocess.run(command, capture_output=True, text=True, check=True)

    second = kill_and_resume()
    assert "of 3\nWriting" not in second.stderr and "Tuning: 1 of 1" in second.stderr
    assert len((out / "rationales.jsonl").read_text(encoding="utf-8").splitlines()) == 3
    assert any(tensor.any() for name, tensor in load_file(out / WEIGHTS).items() if "lora_B" in name)
    monkeypatch.setenv("SPECDEMO_CACHE", str(tmp_path / "cache"))
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "downloads").symlink_to(DOWNLOADS)
    drafter = LocalDrafter.load(str(out), engine_pool.scheduler)
    assert len(await drafter.drafts(QUESTION, [[Passage("", "", NOTES[0])]], ENGLISH, Job(), True)) == 1


def test_resumed_tuning_ends_where_unbroken_tuning_does(tmp_path, monkeypatch):
    from agent.rag.training import tuning

    monkeypatch.setattr(tuning, "EXAMPLES_A_STEP", 1)
    monkeypatch.setattr(tuning, "STEPS_BETWEEN_SAVES", 1)
    examples = [Example(ENGLISH.for_drafter(QUESTION, [], tuned=True), "None")] * 3
    unbroken = list(tuning.Tuning(defaults.DRAFTER, examples, tmp_path / "a.pt").losses())
    first = next(tuning.Tuning(defaults.DRAFTER, examples, tmp_path / "b.pt").losses())
    rest = list(tuning.Tuning(defaults.DRAFTER, examples, tmp_path / "b.pt").losses())
    assert [first, *rest] == pytest.approx(unbroken) and unbroken[-1] < unbroken[0]
