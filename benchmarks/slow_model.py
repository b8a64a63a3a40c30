"""A scripted OpenAI-compatible server on loopback, whose first token takes 400 ms. It stops after an hour.

python -m benchmarks.slow_model
"""

import asyncio

from tests.support.stand_in import StandIn, says

REPLY = "Certainly, I will have that ready for you in a moment."


async def main() -> None:
    async with StandIn().listening() as server:
        server.chat = [says(REPLY, first_s=0.4, each_s=0.02)]
        print(f"SPECDEMO_LLM=openai OPENAI_BASE_URL={server.url}", flush=True)
        await asyncio.sleep(3600)


if __name__ == "__main__":
    asyncio.run(main())
