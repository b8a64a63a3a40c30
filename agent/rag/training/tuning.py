"""Fits a LoRA to the examples. The only part of the agent that needs PyTorch."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import save_file

from agent.models import store
from agent.models.llm import adapter, tree_model
from agent.models.llm.tokenizer import ChatTokenizer
from agent.rag.training.examples import Example

RANK = 8
LEARNING_RATE = 6e-4
EXAMPLES_A_STEP = 4
WARM_UP_STEPS = 10
STEPS_BETWEEN_SAVES = 5


class Tuning:
    """One training run. If `state_file` exists, it resumes from there with the same result."""

    def __init__(self, base: str, examples: Sequence[Example], state_file: Path) -> None:
        checkpoint = store.fetch(base, tree_model.FILES)
        self._base, self._examples, self._state_file = base, examples, state_file
        self._tokenizer = ChatTokenizer(checkpoint)
        torch.manual_seed(0)
        transformers.logging.disable_progress_bar()
        model = transformers.AutoModelForCausalLM.from_pretrained(checkpoint, dtype=_quickest_type())
        lora = peft.LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear")
        self._model: Any = peft.get_peft_model(model, lora)
        trained = [weight for weight in self._model.parameters() if weight.requires_grad]
        self._optimiser = torch.optim.AdamW(trained, LEARNING_RATE, weight_decay=0)
        self.steps, self.done = math.ceil(len(examples) / EXAMPLES_A_STEP), 0
        if state_file.is_file():
            state = torch.load(state_file)
            peft.set_peft_model_state_dict(self._model, state["lora"])
            self._optimiser.load_state_dict(state["optimiser"])
            self.done = state["done"]

    def losses(self) -> Iterator[float]:
        """Runs the remaining steps, and yields the loss of each."""
        while self.done < self.steps:
            batch = self._examples[self.done * EXAMPLES_A_STEP :][:EXAMPLES_A_STEP]
            loss = sum(self._learn_from(example) for example in batch) / len(batch)
            torch.nn.utils.clip_grad_norm_(self._optimiser.param_groups[0]["params"], 1)
            share = min((self.done + 1) / WARM_UP_STEPS, 1 - self.done / self.steps)
            self._optimiser.param_groups[0]["lr"] = LEARNING_RATE * share
            self._optimiser.step()
            self._optimiser.zero_grad()
            self.done += 1
            if self.done % STEPS_BETWEEN_SAVES == 0 or self.done == self.steps:
                self._save_state()
            yield loss

    def save(self, folder: Path) -> None:
        """Saves the adapter in PEFT's format, but in float16, and with the base model's name as given."""
        config = self._model.peft_config["default"]
        config.base_model_name_or_path = self._base
        config.target_modules = sorted({name.rpartition(".")[2] for name in config.target_modules})
        config.save_pretrained(folder)
        save_file({name: weight.half() for name, weight in self._lora().items()}, folder / adapter.WEIGHTS)

    def _learn_from(self, example: Example) -> float:
        """Takes one example at a time: on a CPU a batch is no faster, and its padding costs time."""
        draft = [*self._tokenizer.encode(example.draft), self._tokenizer.end_token]
        tokens = torch.tensor([self._tokenizer.prompt(example.messages) + draft[:-1]])
        in_bfloat16 = self._model.dtype == torch.bfloat16  # the LoRA stays float32, and is cast to multiply
        with (
            torch.autocast("cpu", enabled=in_bfloat16),
            disable_input_dtype_casting(self._model, in_bfloat16),
        ):
            logits = self._model(tokens, logits_to_keep=len(draft), use_cache=False).logits[0]
        losses = torch.nn.functional.cross_entropy(logits.float(), torch.tensor(draft), reduction="none")
        # The first token decides whether to answer at all, so it counts the same in a draft of any length.
        loss = 0.3 * losses[0] + losses[1:].sum() / 30
        loss.backward()
        return float(loss.item())

    def _lora(self) -> dict[str, torch.Tensor]:
        return dict(peft.get_peft_model_state_dict(self._model, save_embedding_layers=False))

    def _save_state(self) -> None:
        unfinished = self._state_file.with_suffix(".unfinished")
        torch.save(
            {"lora": self._lora(), "optimiser": self._optimiser.state_dict(), "done": self.done}, unfinished
        )
        unfinished.replace(self._state_file)


def _quickest_type() -> torch.dtype:
    """bfloat16 only if the CPU has instructions for it. Otherwise it is many times slower than float32."""
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
