"""The classifier."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from . import _labels, _native
from ._base import Effort, Estimator, Features, FilePath, Floats, Number, Seed, aligned


class MFLDClassifier(ClassifierMixin, Estimator):
    """A two-layer network that tells classes, trained as `mfld train` trains it.

    X is a table (examples x columns), or windows (examples x channels x rows) whose features are chosen in `fit`.
    NaN stands for its column's mean. A parameter that is None is chosen from the data.

    Parameters
    ----------
    particles : Hidden units.
    number : The type that the model computes in. "i16" needs no FPU.
    effort : "high" learns from a much larger model, for more accuracy at the same size.
    input_transform : How the columns or directions that matter are amplified.
    class_weight : "auto" lifts rare classes, and None counts every example alike.
    calibrate : Whether further networks are trained to calibrate the probabilities.
    keep : The share of known examples whose strangeness is at most 1.
    centers : The most centres by which strangeness is measured.
    n_steps, step_size, temperature, decay : The constants of the dynamics.
    features : For windows, the families of features, such as ["bands", "ladder"].
    channel_names, rate : The windows' channels, and their rows in a second. The model file keeps both.
    continuous : Whether the windows were cut one after another from longer recordings.
    hop : The rows from one window of a stream to the next, on a board.
    ram, flash : The bytes that the choice of features must stay within.
    store_examples : Whether a model of windows carries some, without which a board cannot add a class.
    random_state : The seed. None draws one from NumPy.
    n_jobs : The most threads: None is one, and -1 is one for each core. The model is the same for any number.

    Attributes
    ----------
    classes_ : The labels, in the order of `predict_proba`'s columns.
    features_ : The families of features, or None for a table.
    n_features_in_, feature_names_in_ : The number of columns or channels, and a data frame's names.
    """

    _task = "classify"

    def __init__(
        self,
        particles: int = 64,
        *,
        number: Number = "f32",
        effort: Effort = "normal",
        input_transform: Literal["auto", "none", "diagonal", "full", "whiten"] | None = None,
        class_weight: Literal["auto", "balanced"] | Mapping[Any, float] | None = "auto",
        calibrate: bool = True,
        keep: float = 0.99,
        centers: int | None = None,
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
        store_examples: bool = True,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.particles = particles
        self.number = number
        self.effort = effort
        self.input_transform = input_transform
        self.class_weight = class_weight
        self.calibrate = calibrate
        self.keep = keep
        self.centers = centers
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
        self.store_examples = store_examples
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train a new model. The trials that choose and calibrate it hold out whole `groups`."""
        # scikit-learn would make floats of pandas' nullable integers and booleans.
        examples, labels = self._checked(X, None if y is None else np.asarray(y))
        check_classification_targets(labels)
        classes, names, places = _labels.encoded(labels)
        if len(classes) < 2:
            raise ValueError("y has only one class; MFLDDetector learns what is normal from that")
        options = self._options(examples, groups) | {"class_weight": self._class_weight(classes)}
        self._adopt(_native.fit_classifier(aligned(examples), (_labels.title_of(y), names, places), options))
        self._name_classes(classes)
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn each example in turn, as `mfld learn --online` does. The first call needs all the `classes`."""
        is_blank = not self.__sklearn_is_fitted__()
        if is_blank and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit")
        known = np.unique(np.asarray(classes)) if is_blank else self.classes_
        examples, labels = self._checked(X, np.asarray(y), reset=is_blank)
        check_classification_targets(labels)
        if not np.isin(labels, known).all():
            raise ValueError(f"y has labels that are not among the classes, {known.tolist()}")
        names, places = [str(label) for label in known], np.searchsorted(known, labels).tolist()
        self._keep_learning(examples, classes=(_labels.title_of(y), names, places))
        self._name_classes(known, may_lack=True)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Each example's likeliest class, however strange the example is."""
        examples = self._asked(X)
        nearest = self._model.classify(examples, self._threads())[0]
        return self.classes_[np.argsort(self._positions)[nearest]]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Each example's probability of each of `classes_`."""
        examples = self._asked(X)
        known = self._model.classify(examples, self._threads())[1].astype(np.float64)
        rounded = np.pad(known, ((0, 0), (0, 1)))[:, self._positions]
        # scikit-learn's scores want sums that are 1 to more digits than the model has.
        return np.asarray(rounded / rounded.sum(axis=1, keepdims=True))

    @classmethod
    def load(cls, path: FilePath, classes: ArrayLike | None = None) -> Self:
        """A fitted classifier from a model file.

        The file has only the labels' names. They become integers or booleans if all are such, unless
        `classes` lists the labels.
        """
        loaded = super().load(path)
        loaded._name_classes(np.unique(_labels.decoded(loaded._model.classes) if classes is None else classes))
        return loaded

    def _name_classes(self, classes: NDArray[Any], *, may_lack: bool = False) -> None:
        count = len(self._model.classes)
        found = [self._model.position(str(label)) for label in classes]
        met = sorted(place for place in found if place is not None)
        if met != list(range(count)) or (len(found) != count and not may_lack):
            raise ValueError(f"the model's classes are {self._model.classes}, and not {classes.tolist()}")
        self.classes_ = classes
        # A model puts "fault 2" before "fault 10", and NumPy does not. A class that it has not met comes last.
        self._positions = np.array([count if place is None else place for place in found], dtype=np.intp)

    def _class_weight(self, classes: NDArray[Any]) -> str | list[tuple[str, float]]:
        if not isinstance(self.class_weight, Mapping):
            return "none" if self.class_weight is None else self.class_weight
        weights = [(str(label), self.class_weight[label]) for label in classes if label in self.class_weight]
        # As in scikit-learn, a fold may lack a class, so long as all of its own have weights.
        if len(weights) < min(len(classes), len(self.class_weight)):
            raise ValueError(f"class_weight names {list(self.class_weight)}, and the classes are {classes.tolist()}")
        return weights
