"""A hosted drafter and verifier, through the real client."""

import math

import pytest
from aiohttp import web

from agent.documents.passages import Passage
from agent.engines import selection as catalogue
from agent.engines.protocols import Job
from agent.errors import AgentError
from agent.rag.drafts import LOWEST, Draft, winner
from agent.rag.hosted import HostedDrafter, HostedVerifier
from agent.rag.prompts import WORDINGS
from tests.support.notes import CHINESE, NOTES, QUESTION
from tests.support.stand_in import refuses

ENGLISH = WORDINGS["en"]


def completes(choose, logprobs="tells"):
    """`choose` gives the tokens for a request's messages. Each has a chance of one half."""

    async def behaviour(request):
        body = await request.json()
        if logprobs == "refuses" and body.get("logprobs"):
            return await refuses(400)(request)
        tokens = choose(" ".join(message["content"] for message in body["messages"][-2:]))
        other = {"token": " yes", "logprob": math.log(0.1)}
        told = [{"token": token, "logprob": math.log(0.5)} for token in tokens]
        told = {"content": [{**token, "top_logprobs": [token, other]} for token in told]}
        message = {"role": "assistant", "content": "".join(tokens)}
        return web.json_response(
            {"choices": [{"message": message, "logprobs": told if logprobs == "tells" else None}]}
        )

    return behaviour


@pytest.mark.parametrize("logprobs", ["tells", "ignores", "refuses"])
async def test_a_hosted_drafter_has_a_score_only_if_the_server_tells_probabilities(service, hosted, logprobs):
    written = ["依据：", "琥珀礼堂", "\n", "回答：", "在琥珀礼堂。"]
    service.chat = [completes(lambda shown: written if "琥珀" in shown else ["没有"], logprobs)]
    subsets = [[Passage("", "", text)] for text in CHINESE[:2]]
    drafter = HostedDrafter((await hosted()).llm)
    first, second = await drafter.drafts("在哪里考试？", subsets, WORDINGS["zh"], Job(), True)
    assert (first.rationale, first.answer, second) == ("琥珀礼堂", "在琥珀礼堂。", Draft())
    assert first.scores() == (pytest.approx({"draft": 0}) if logprobs == "tells" else {})
    assert not any("tools" in request for request in service.seen["chat"])


@pytest.mark.parametrize(
    ("logprobs", "scores"), [("tells", [math.log(0.1), math.log(0.6)]), ("refuses", [LOWEST, 0])]
)
async def test_a_hosted_verifier_reflects_once_on_each_distinct_draft(service, hosted, logprobs, scores):
    service.chat = [completes(lambda shown: ["Yes" if "Amber" in shown else "No", "."], logprobs)]
    drafts = [Draft("so", "North wing."), Draft("so", "Amber Hall."), Draft("so", "Amber Hall.")]
    scored = await HostedVerifier((await hosted()).llm).scored(QUESTION, drafts, ENGLISH, Job())
    assert [draft.scores() for draft in scored[:2]] == [pytest.approx({"reflection": one}) for one in scores]
    assert winner(scored) == 1 and len(service.seen["chat"]) == (2 if logprobs == "tells" else 4)


async def test_a_refusal_is_explained(service, hosted):
    service.chat = [refuses(401)]
    subsets = [[Passage("", "", text)] for text in NOTES[:3]]
    with pytest.raises(AgentError, match="refused the key"):
        await HostedDrafter((await hosted()).llm).drafts(QUESTION, subsets, ENGLISH, Job(), True)


@pytest.mark.parametrize(("named", "model"), [("openai:small:1b", "small:1b"), ("openai", "gpt-5.4-mini")])
def test_the_environment_names_a_hosted_drafter(monkeypatch, named, model):
    monkeypatch.setenv("SPECDEMO_DRAFTER", named)
    assert catalogue.drafter().hosted and catalogue.drafter().model == model
