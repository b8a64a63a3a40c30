"""A server whose hosted engines are stand-ins with known delays."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from specdemo.testing.server import Server, serving
from specdemo.testing.stand_in import StandIn, says

TRANSCRIPT_S, FIRST_TOKEN_S, VOICE_S = 0.15, 0.3, 0.15
HOSTED = {"stt": "openai", "llm": "openai", "tts": "edge"}


@asynccontextmanager
async def serving_stand_ins(
    *options: str, log: Path | None = None, **variables: str
) -> AsyncIterator[Server]:
    async with StandIn().listening() as service:
        service.chat = [says("It is Paris.", first_s=FIRST_TOKEN_S)]
        service.transcript_delay_s, service.speech_delay_s = TRANSCRIPT_S, VOICE_S
        # The user's keys and proxies are for the real services.
        variables |= {"OPENAI_BASE_URL": service.url, "SPECDEMO_STT_BASE_URL": service.url, "no_proxy": "*"}
        variables |= dict.fromkeys(("OPENAI_API_KEY", "SPECDEMO_STT_API_KEY", "SPECDEMO_EDGE_PROXY"), "")
        with serving(*options, edge_url=service.edge_url, log=log, **variables) as server:
            yield server
