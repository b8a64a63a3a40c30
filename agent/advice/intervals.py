"""95% intervals, by drawing whole recordings again, since one caller's turns are alike."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
FEWEST_RECORDINGS = 5
_Z = 1.96

Interval = tuple[float, float]
Values = NDArray[np.float64]  # one for each trial; NaN if it has none


class Bootstrap:
    """Every figure is resampled with the same recordings, so that differences are paired."""

    def __init__(self, recording_of_trial: Sequence[int], seed: int) -> None:
        self._recordings = np.array(recording_of_trial)
        count = max(recording_of_trial) + 1
        self._enough = count >= FEWEST_RECORDINGS
        self._times_drawn = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)

    def means(self, values: Values) -> Values:
        known = ~np.isnan(values)
        weights = self._times_drawn[:, self._recordings[known]]
        with np.errstate(invalid="ignore"):  # a resample may have no values
            return np.asarray(weights @ values[known] / weights.sum(axis=1))

    def medians(self, values: Values) -> Values:
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]  # NaN sorts last
        if not len(order):
            return order.astype(float)
        below = self._times_drawn[:, self._recordings[order]].cumsum(axis=1)
        below = below[below[:, -1] > 0]
        return np.asarray(values[order][(2 * below >= below[:, -1:]).argmax(axis=1)])

    def interval(self, resampled: Values, digits: int | None = None) -> Interval | None:
        if not self._enough or np.isnan(resampled).all():
            return None
        low, high = map(float, np.nanpercentile(resampled, [2.5, 97.5]))
        return round(low, digits), round(high, digits)

    def share_interval(self, happened: Values, turns: int) -> Interval | None:
        """At least as wide as Wilson's, because resampling cannot show an event that was never seen."""
        if not (found := self.interval(self.means(happened), 3)):
            return None
        share, extra = float(happened.mean()), _Z**2 / turns
        middle, reach = share + extra / 2, (extra * share * (1 - share) + extra**2 / 4) ** 0.5
        low, high = (round(abs(middle + side * reach) / (1 + extra), 3) for side in (-1, 1))
        return min(found[0], low), max(found[1], high)
