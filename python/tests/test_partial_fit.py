import numpy as np
import pytest

from mfld import MFLDClassifier, MFLDDetector, MFLDRegressor

X = np.random.default_rng(0).normal(size=(1200, 3))
PARTS = np.array_split(np.arange(1000), 25)


def test_a_classifier_learns_a_stream_in_parts():
    labels = np.where(X[:, 0] * X[:, 1] > 0, "same", "differ")
    model = MFLDClassifier()
    with pytest.raises(ValueError, match="classes must be passed"):
        model.partial_fit(X, labels)
    for part in PARTS:
        model.partial_fit(X[part], labels[part], classes=["same", "differ", "absent"])
    assert model.score(X[1000:], labels[1000:]) > 0.85
    assert not model.predict_proba(X)[:, 0].any()


def test_a_regressor_learns_a_stream_in_parts():
    values, model = np.tanh(X[:, 0]) + X[:, 1], MFLDRegressor()
    for part in PARTS:
        model.partial_fit(X[part], values[part])
    assert model.score(X[1000:], values[1000:]) > 0.99


def test_a_detector_is_the_same_however_its_stream_is_parted():
    model = MFLDDetector()
    for part in PARTS:
        model.partial_fit(X[part])
    assert np.array_equal(model.strangeness(X), MFLDDetector().partial_fit(X[:1000]).strangeness(X))
    assert (model.predict(X[1000:]) == 1).mean() > 0.9
    assert (model.predict(X[1000:] + 9) == -1).all()
