"""The detector of anomalies."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OutlierMixin
from sklearn.utils.validation import column_or_1d

from . import _labels, _native
from ._base import Estimator, Features, Floats, Number, Seed, aligned


class MFLDDetector(OutlierMixin, Estimator):
    """Learns what is normal as a few centres, as `mfld train --task anomaly` does.

    Every training example is taken to be normal. X and the other parameters are as for `MFLDClassifier`.

    Parameters
    ----------
    false_alarms : The share of new normal examples that it may call anomalies. With under 400 it errs towards fewer.
        The command's default is 0.01, but scikit-learn expects a default that flags some of 300 training rows.

    Attributes
    ----------
    offset_ : The score below which an example is an anomaly, which is always -1.
    features_, n_features_in_, feature_names_in_ : As for `MFLDClassifier`.
    """

    _task = "anomaly"

    def __init__(
        self,
        false_alarms: float = 0.05,
        *,
        number: Number = "f32",
        centers: int | None = None,
        features: Features = None,
        channel_names: Sequence[str] | None = None,
        rate: float | None = None,
        continuous: bool = False,
        hop: int | None = None,
        ram: int | None = None,
        flash: int | None = None,
        store_examples: bool = True,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.false_alarms = false_alarms
        self.number = number
        self.centers = centers
        self.features = features
        self.channel_names = channel_names
        self.rate = rate
        self.continuous = continuous
        self.hop = hop
        self.ram = ram
        self.flash = flash
        self.store_examples = store_examples
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None, states: ArrayLike | None = None
    ) -> Self:
        """Learn X, and ignore y. The limit is set on whole held-out `groups`. `states` labels operating states."""
        examples = self._checked(X, ensure_min_samples=2)
        known = None if states is None else (_labels.title_of(states), *_labels.encoded(column_or_1d(states))[1:])
        self._adopt(_native.fit_detector(aligned(examples), known, self._options(examples, groups)))
        return self

    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn more normal examples in one pass, as a device does. A blank detector's limit takes 32 of them."""
        self._keep_learning(self._checked(X, reset=not self.__sklearn_is_fitted__()))
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Minus the strangeness, so that lower is stranger."""
        return -self.strangeness(X)

    def decision_function(self, X: ArrayLike) -> Floats:
        """The score less `offset_`, which is negative for an anomaly."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.int_]:
        """1 for a normal example, and -1 for an anomaly."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _adopt(self, model: _native.Model) -> None:
        super()._adopt(model)
        self.offset_ = -1.0
