"""A scripted OpenAI-compatible server on loopback, whose first token takes 400 ms. It stops after an hour.

python -m benchmarks.slow_model
"""

import time

from specdemo.testing.stand_in import says
from tests.stand_ins import stand_in

REPLY = "Certainly, I will have that ready for you in a moment."


def main() -> None:
    with stand_in() as server:
        server.chat = [says(REPLY, first_s=0.4, each_s=0.02)]
        print(f"SPECDEMO_LLM=openai OPENAI_BASE_URL={server.url}", flush=True)
        time.sleep(3600)


if __name__ == "__main__":
    main()
