"""What the estimators share: checking examples, and the model's file."""

from collections.abc import Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ._native import Model, keep_learning

Floats: TypeAlias = NDArray[np.float64]
FilePath: TypeAlias = str | PathLike[str]
Number: TypeAlias = Literal["f32", "i16"]
Effort: TypeAlias = Literal["normal", "high"]
Features: TypeAlias = str | Sequence[str] | None
Seed: TypeAlias = int | np.random.RandomState | None

_FORMATS = {".h": "c", ".c": "c", ".rs": "rust", ".onnx": "onnx"}
_ESTIMATORS = {"classify": "MFLDClassifier", "regress": "MFLDRegressor", "anomaly": "MFLDDetector"}


class Estimator(BaseEstimator):
    """An estimator whose whole fitted state is a model file."""

    _task: ClassVar[str]
    _model: Model
    number: Number
    features: Features
    channel_names: Sequence[str] | None
    random_state: Seed
    n_jobs: int | None

    def strangeness(self, X: ArrayLike) -> Floats:
        """How far each example lies from the training data. Past 1, a board answers "none of these"."""
        examples = self._asked(X)
        answer = self._model.estimate if self._task == "regress" else self._model.classify
        return np.asarray(answer(examples, self._threads())[-1], dtype=np.float64)

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Write the model file that the command and the boards read. Only `force` replaces another kind of file."""
        check_is_fitted(self)
        self._model.save(path, force)

    def export(
        self, path: FilePath, format: Literal["c", "rust", "onnx", "arduino"] | None = None, *, force: bool = False
    ) -> None:
        """Write what `mfld export` does. By default the ending of `path` gives the format."""
        check_is_fitted(self)
        chosen = format or _FORMATS.get(Path(path).suffix)
        if chosen is None:
            raise ValueError(f"{path} ends in none of {', '.join(_FORMATS)}; give the format")
        self._model.export(path, chosen, force)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """A fitted estimator from a model file, whether Python, the command or a board wrote it."""
        model = Model.open(path)
        if model.task != cls._task:
            raise ValueError(f"{path} holds another kind of model; use {_ESTIMATORS[model.task]}.load")
        loaded = cls()
        loaded.number, loaded.features = model.number, model.features
        if "particles" in loaded.get_params():
            loaded.set_params(particles=model.particles)
        if model.features is not None:
            loaded.channel_names = model.column_names
        elif model.column_names is not None:
            loaded.feature_names_in_ = np.array(model.column_names, dtype=object)
        loaded._adopt(model)
        return loaded

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        return tags

    def _adopt(self, model: Model) -> None:
        self._model = model
        self.n_features_in_ = model.columns
        self.features_ = model.features

    def _checked(self, *data: ArrayLike | None, reset: bool = True, **checks: Any) -> Any:
        if reset and self.__sklearn_is_fitted__():
            # If this fit fails, the old model must not answer under the new columns' names.
            del self._model
        return validate_data(
            self, *data, reset=reset, dtype=np.float64, allow_nd=True, ensure_all_finite="allow-nan", **checks
        )

    def _keep_learning(self, examples: Floats, classes: Any = None, values: Any = None) -> None:
        model = getattr(self, "_model", None)
        options: dict[str, Any] = {**self._options(examples, None), "class_weight": "none"}
        self._adopt(keep_learning(model, aligned(examples), classes, values, options.get("false_alarms", 0), options))

    def _asked(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return aligned(self._checked(X, reset=False))

    def _threads(self) -> int:
        return 1 if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _options(self, examples: Floats, groups: ArrayLike | None) -> dict[str, Any]:
        names = getattr(self, "feature_names_in_", None)
        if self.channel_names is not None:
            if examples.ndim != 3:
                raise ValueError("channel_names is for windows; a data frame names the columns of a table")
            names = self.channel_names
        seed = self.random_state
        return self.get_params() | {
            "threads": self._threads(),
            "seed": seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31),
            "names": None if names is None else list(names),
            "groups": None if groups is None else _numbered(groups),
            "features": self.features.split(",") if isinstance(self.features, str) else self.features,
        }


def aligned(values: ArrayLike) -> Floats:
    """Rust cannot read a view into packed records, where NumPy can."""
    return np.require(values, dtype=np.float64, requirements="A")


def _numbered(groups: ArrayLike) -> list[int]:
    names = np.asarray(groups)
    if names.ndim != 1:
        raise ValueError(f"groups must have one name for each example, and its shape is {names.shape}")
    # As text, so that all the missing ones are one group.
    return list(np.unique(names.astype(str), return_inverse=True)[1])
