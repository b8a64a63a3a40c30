import time


class TokenBucket:
    """A rate limit that allows bursts. The bucket refills by `each_second`, up to `burst`."""

    def __init__(self, each_second: float, burst: float) -> None:
        self._each_second, self._burst = each_second, burst
        self._left, self._counted_at = burst, time.monotonic()

    def spend(self, amount: float) -> bool:
        """False if there was not that much left."""
        now = time.monotonic()
        self._left = min(self._burst, self._left + (now - self._counted_at) * self._each_second) - amount
        self._counted_at = now
        return self._left >= 0
