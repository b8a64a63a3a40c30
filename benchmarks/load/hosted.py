"""A server whose hosted engines are stand-ins with known delays."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from agent.engines.selection import KINDS
from benchmarks.caller import ROOM_FOR_ALL
from tests.support.serving import Server
from tests.support.stand_in import StandIn, says

TRANSCRIPT_S, FIRST_TOKEN_S, VOICE_S = 0.15, 0.3, 0.15
# With any of these, the load would reach a real service, or a stand-in would get a real key.
_USERS_OWN = (
    *(f"SPECDEMO_{kind.upper()}{part}" for kind in KINDS for part in ("", "_BASE_URL", "_API_KEY")),
    *("SPECDEMO_END_DETECTOR", "SPECDEMO_EDGE_PROXY", "OPENAI_API_KEY"),
)


@asynccontextmanager
async def serving_stand_ins(
    *options: str, env: Mapping[str, str] = {}, log: Path | None = None
) -> AsyncIterator[Server]:
    async with StandIn().listening() as service:
        service.chat = [says("It is Paris.", first_s=FIRST_TOKEN_S)]
        service.transcript_delay_s, service.speech_delay_s = TRANSCRIPT_S, VOICE_S
        variables = {**ROOM_FOR_ALL, **env, **dict.fromkeys(_USERS_OWN, "")}
        with service.serving(*options, env=variables, log=log) as server:
            yield server
