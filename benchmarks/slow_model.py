"""A scripted OpenAI-compatible server on loopback, whose first token takes 400 ms. It stops after an hour.

python -m benchmarks.slow_model

It prints the variables that make specdemo use it. For the personas in benchmarks/personas, it first
calls their tool, and replies when it is asked again with the result.
"""

import asyncio
from pathlib import Path

from aiohttp import web

from tests.support.stand_in import StandIn, says, streams

REPLY = "Certainly, I will have that ready for you in a moment."
FIRST_TOKEN_S = 0.4
TOOL = "slow_tool"


async def answer(request: web.Request) -> web.StreamResponse:
    chat = await request.json()
    offered = [tool["function"]["name"] for tool in chat.get("tools", ())]
    if TOOL in offered and chat["messages"][-1]["role"] == "user":
        call = {"tool_calls": [{"index": 0, "function": {"name": TOOL, "arguments": "{}"}}]}
        return await streams(call, ending="tool_calls", first_s=FIRST_TOKEN_S)(request)
    return await says(REPLY, first_s=FIRST_TOKEN_S, each_s=0.02)(request)


async def main() -> None:
    async with StandIn().listening() as server:
        server.chat = [answer]
        personas = Path(__file__).with_name("personas")
        print(f"SPECDEMO_LLM=openai OPENAI_BASE_URL={server.url} SPECDEMO_PERSONAS={personas}", flush=True)
        await asyncio.sleep(3600)


if __name__ == "__main__":
    asyncio.run(main())
