from pathlib import Path

import pytest

from agent.models.llm.tokenizer import ChatTokenizer
from agent.models.llm.tree_model import TreeModel, converted_model


@pytest.fixture(scope="session")
def small_source() -> str:
    return "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def small_folder(small_source: str) -> Path:
    return converted_model(small_source)


@pytest.fixture(scope="session")
def chat_tokenizer(small_folder: Path) -> ChatTokenizer:
    return ChatTokenizer(small_folder)


@pytest.fixture(scope="module")
def tree_model(small_folder: Path) -> TreeModel:
    return TreeModel(small_folder)
