"""The regressor."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_array

from . import _labels, _native
from ._base import Effort, Estimator, Features, Floats, Number, Seed, aligned


class MFLDRegressor(MultiOutputMixin, RegressorMixin, Estimator):
    """A two-layer network that estimates quantities with 90% intervals, trained as `mfld train` trains it.

    A table may have up to 16 outputs, and windows one. X and the parameters are as for `MFLDClassifier`,
    but `effort="high"` trains eight times as long.

    Attributes
    ----------
    output_names_ : The names of a series or a data frame that was y, or else "value".
    features_, n_features_in_, feature_names_in_ : As for `MFLDClassifier`.
    """

    _task = "regress"

    def __init__(
        self,
        particles: int = 64,
        *,
        number: Number = "f32",
        effort: Effort = "normal",
        input_transform: Literal["auto", "none", "whiten"] | None = None,
        keep: float = 0.99,
        n_steps: int | None = None,
        step_size: float | None = None,
        temperature: float | None = None,
        decay: float | None = None,
        features: Features = None,
        channel_names: Sequence[str] | None = None,
        rate: float | None = None,
        continuous: bool = False,
        hop: int | None = None,
        ram: int | None = None,
        flash: int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.particles = particles
        self.number = number
        self.effort = effort
        self.input_transform = input_transform
        self.keep = keep
        self.n_steps = n_steps
        self.step_size = step_size
        self.temperature = temperature
        self.decay = decay
        self.features = features
        self.channel_names = channel_names
        self.rate = rate
        self.continuous = continuous
        self.hop = hop
        self.ram = ram
        self.flash = flash
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train a new model. The trials that choose it and set its intervals hold out whole `groups`."""
        examples, (names, values) = self._labelled(X, y, ensure_min_samples=2)
        self._adopt(_native.fit_regressor(aligned(examples), names, values, self._options(examples, groups)))
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn each example in turn, as `mfld learn --online` does. After `fit`, they calibrate that model."""
        examples, values = self._labelled(X, y, reset=not self.__sklearn_is_fitted__())
        self._keep_learning(examples, values=values)
        return self

    def _labelled(self, X: ArrayLike, y: ArrayLike, **checks: Any) -> tuple[Floats, tuple[list[str] | None, Floats]]:
        examples, values = self._checked(X, y, multi_output=True, y_numeric=True, **checks)
        values = check_array(values, dtype=np.float64, ensure_2d=False, input_name="y").reshape(len(examples), -1)
        titles = list(getattr(y, "columns", [_labels.title_of(y)]))
        return examples, (titles if all(isinstance(title, str) for title in titles) else None, aligned(values))

    def predict(self, X: ArrayLike) -> Floats:
        """Each example's value, or its row of values if there are several outputs."""
        return self._estimates(X)[..., 0]

    def predict_interval(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """The low and high ends, each shaped as `predict` is, that hold the true value nine times in ten.

        They widen for an example that lies outside the training data.
        """
        estimates = self._estimates(X)
        return estimates[..., 1], estimates[..., 2]

    def _estimates(self, X: ArrayLike) -> Floats:
        examples = self._asked(X)
        estimates = self._model.estimate(examples, self._threads())[0].astype(np.float64)
        return estimates[:, 0] if len(self.output_names_) == 1 else estimates

    def _adopt(self, model: _native.Model) -> None:
        super()._adopt(model)
        self.output_names_ = model.classes
