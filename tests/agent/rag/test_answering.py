"""With the real embedder, drafter and verifier."""

import asyncio
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from agent.documents.index import Index
from agent.documents.passages import Passage
from agent.engines.protocols import Chat, Job, outcome
from agent.models.llm.growing_tree import GrowingTree
from agent.models.llm.tree import Tree
from agent.rag.drafting import LocalDrafter
from agent.rag.drafts import Draft
from agent.rag.librarian import Librarian
from agent.rag.prompts import WORDINGS
from agent.text.chat import Message
from tests.support.notes import CHINESE, EXAM, NOTES, QUESTION

ENGLISH = WORDINGS["en"]
SUBSETS = [[Passage("", "", NOTES[rank]) for rank in ranks] for ranks in ((0, 1), (0, 3), (4, 5))]


async def ask(rag, index, question=QUESTION, /, **options):
    traces = {}
    pieces = Librarian(rag, index).generate(
        Chat((Message("user", question),), **options), Job(trace=traces.__setitem__)
    )
    return "".join([piece async for piece in pieces]), traces


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("When must I hand in my write-up of the experiment?", CHINESE[2]),
        ("porter", NOTES[4]),
        ("實驗報告什麼時候截止？", CHINESE[2]),
        ("学生可以借计算器吗？", NOTES[4]),
    ],
)
async def test_retrieval_finds_a_paraphrase_a_word_and_another_language(rag, index_of, question, wanted):
    assert (await rag.retrieve(question, index_of(NOTES + CHINESE), 3, Job()))[0].text == wanted


@pytest.mark.parametrize(
    ("texts", "method"),
    [(NOTES[::-1], "speculative"), ([EXAM] * 12, "speculative"), (NOTES[::-1], "standard")],
    ids=["several", "copies", "standard"],
)
async def test_it_answers_and_cites_the_passage(rag, index_of, texts, method):
    answer, traces = await ask(rag, index_of(texts), rag=method)
    found = traces["rag"]
    assert "Amber Hall" in answer and found["passages"][found["cited"]]["text"] == EXAM
    assert len(found["passages"]) == len(set(texts)) and traces["usage"]["prompt_tokens"] > 30
    assert len(found["drafts"]) == (0 if method == "standard" else min(3, len(set(texts))))


@pytest.mark.parametrize(
    ("texts", "question"),
    [
        ([], QUESTION),
        (["It is."], "Is it?!"),
        (NOTES, "Who painted the Mona Lisa?"),
        (NOTES[3:], QUESTION),
        (CHINESE, "食堂几点开门？"),
    ],
)
async def test_it_says_when_nothing_supports_an_answer(rag, index_of, texts, question):
    answer, traces = await ask(rag, index_of(texts), question)
    assert answer == ENGLISH.not_found and traces["rag"]["cited"] is None
    assert traces["rag"]["nearest"] == (0 if texts else None)


async def test_a_sentence_on_the_subject_is_offered_and_not_cited(rag, index_of):
    answer, traces = await ask(rag, index_of(NOTES), "Who marks the laboratory report?")
    assert answer == ENGLISH.nearest + NOTES[2]
    assert (traces["rag"]["cited"], traces["rag"]["nearest"]) == (None, 0)


ROWS = [f"Unit: {n}; Share: {10 * n}%; Topic: {topic}." for n, topic in enumerate(("Rocks", "Rain"), 1)]
TIDES = "Tidal locking is the slowing of a moon's spin until one side always faces its planet."


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("How much is the rain unit worth?", "20%"),
        ("What is in unit 1?", "Rocks"),
        ("What is tidal locking?", TIDES),
    ],
)
async def test_a_table_and_a_definition_are_answers(rag, index_of, question, wanted):
    answer, traces = await ask(rag, index_of([*ROWS, TIDES, *NOTES]), question)
    assert wanted in answer
    assert traces["rag"]["cited"] is not None


async def test_the_answer_and_its_quotation_are_places_in_the_passage(rag, index_of):
    text = f"🙂 Bring a pen. {EXAM}"
    answer, traces = await ask(rag, index_of([text, *NOTES[1:]]), "WHERE IS THE FINAL... EXAM HELD")
    draft = traces["rag"]["drafts"][traces["rag"]["winner"]]
    assert traces["rag"]["passages"][draft["passage"]]["text"] == text
    assert text[slice(*draft["span"])] == draft["answer"] and draft["answer"].endswith("Amber Hall")
    assert text[slice(*draft["quote"])] == draft["rationale"] == "The final exam is held in the Amber Hall."
    assert answer == f"{draft['answer']}. {draft['rationale']}" and len(draft["scores"]) == 4


async def test_a_passage_that_ends_in_a_colon_brings_the_next(rag):
    passages = [Passage("a", "", text) for text in ("To pass the course, do this:", "Hand in both essays.")]
    index = Index(passages, [rag.embedder.embed(passage.text) for passage in passages])
    (found,) = await rag.retrieve("How do I pass the course?", index, 1, Job())
    assert found.text == "To pass the course, do this: Hand in both essays."


async def test_a_follow_up_is_answered(rag, index_of):
    said = [("user", QUESTION), ("assistant", "Amber Hall."), ("user", "And how long does it last?")]
    pieces = Librarian(rag, index_of(NOTES)).generate(Chat(tuple(Message(*each) for each in said)), Job())
    assert "".join([piece async for piece in pieces]) == "It lasts three hours."


@pytest.mark.parametrize(
    ("question", "texts", "sentence"),
    [
        ("实验报告什么时候截止？", [CHINESE[0], CHINESE[1] + CHINESE[2]], CHINESE[2]),
        ("When is the lab report due?", CHINESE, CHINESE[2]),
        ("期末考试在哪里举行？", NOTES, "The final exam is held in the Amber Hall."),
    ],
)
async def test_with_chinese_a_sentence_is_picked_and_no_english_model_verifies(
    rag, index_of, question, texts, sentence
):
    answer, traces = await ask(rag, index_of(texts), question)
    assert answer == sentence and not any("reflection" in d["scores"] for d in traces["rag"]["drafts"])


async def test_batching_and_lookahead_change_no_draft_and_no_score(generative):
    together = await generative.drafter.drafts(QUESTION, SUBSETS, ENGLISH, Job(), lookahead=True)
    alone = [
        (await generative.drafter.drafts(QUESTION, [one], ENGLISH, Job(), lookahead=False))[0]
        for one in SUBSETS
    ]
    assert together == alone and "Amber Hall" in together[0].answer
    drafts = [together[0], replace(together[0], answer="In the north wing."), together[0]]
    apart = [(await generative.verifier.scored(QUESTION, [draft], ENGLISH, Job()))[0] for draft in drafts]
    assert await generative.verifier.scored(QUESTION, drafts, ENGLISH, Job()) == apart


async def test_a_long_sentence_is_cut_at_a_clause(generative):
    clauses = [
        "The final exam is held in the Amber Hall",
        *(f"which is next to room {n} on the left" for n in range(4)),
    ]
    (draft,) = await generative.drafter.drafts(
        QUESTION, [[Passage("", "", ", ".join(clauses))]], ENGLISH, Job(), True
    )
    assert len(draft.rationale.split()) <= 10 and len(draft.answer.split()) == 27
    assert draft.answer.startswith(clauses[0]) and not draft.answer.endswith(",")


async def test_lookahead_saves_the_drafter_passes(generative, monkeypatch):
    model, passes = generative.drafter.llm.model, []
    read = model.read
    monkeypatch.setattr(model, "read", lambda *given: passes.append(len(given[3]) > 0) or read(*given))
    counts = []
    for lookahead in (False, True):
        passes.clear()
        await generative.drafter.drafts(QUESTION, SUBSETS[:1], ENGLISH, Job(), lookahead)
        counts.append(sum(passes))
    assert counts[1] < counts[0]


async def test_a_growing_tree_gives_the_logits_of_each_branch_read_alone(generative):
    llm = generative.drafter.llm
    trunk, branches = llm.tokenizer.encode(EXAM), [llm.tokenizer.encode(text) for text in NOTES[2:4]]

    def steps():
        with (yield from GrowingTree.after(llm.prefixes, trunk)) as growing_tree:
            tips = [growing_tree.tree.add(branch[:5])[-1] for branch in branches]
            yield from growing_tree.read(())
            tips = [
                growing_tree.tree.add(branch[5:], tip)[-1] for branch, tip in zip(branches, tips, strict=True)
            ]
            logits = yield from growing_tree.read(tips)
        alone = [llm.model.forward(llm.model.new_cache(), Tree(trunk + branch))[-1] for branch in branches]
        return np.array_equal([logits[tip] for tip in tips], alone)

    assert await outcome(llm.worker, steps(), Job())


async def test_the_verifier_prefers_a_supported_answer(rag):
    drafts = [
        Draft("Paris is the capital of France", answer) for answer in ("It is Paris.", "It is a banana.")
    ]
    right, wrong = await rag.verifier.scored("What is the capital of France?", drafts, ENGLISH, Job())
    assert right.scores()["consistency"] > wrong.scores()["consistency"]


async def test_any_local_model_can_draft_from_examples(rag, index_of):
    untuned = replace(rag, drafter=LocalDrafter(rag.verifier.llm, tuned=False), rerankers=None)
    answer, _ = await ask(untuned, index_of([EXAM]))
    assert "Amber Hall" in answer


@pytest.mark.parametrize(
    ("method", "reader"), [("generative", "drafter"), ("rag", "drafter"), ("rag", "verifier")]
)
async def test_a_cancelled_question_stops_its_models_and_frees_their_memory(
    rag, generative, index_of, method, reader
):
    rag = generative if method == "generative" else rag
    loop, traces = asyncio.get_running_loop(), []

    def trace(kind, details):
        traces.append(details)
        if details.get("by") == reader:
            loop.call_soon_threadsafe(asking.cancel)

    pieces = Librarian(rag, index_of(NOTES)).generate(Chat((Message("user", QUESTION),)), Job(trace=trace))
    asking = asyncio.ensure_future(anext(pieces))
    with suppress(asyncio.CancelledError):
        await asking
    await rag.retrieve(QUESTION, index_of([]), 1, Job())  # by then the scheduler has closed it
    assert asking.cancelled() and all(details.get("winner") is None for details in traces)
    for llm in (generative.drafter.llm, rag.verifier.llm):
        assert llm.model.memory.used == sum(cache.size for cache in llm.prefixes._caches)
