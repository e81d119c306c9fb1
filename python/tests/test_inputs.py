"""Labels and columns come back as they were given, and what cannot be used is refused."""

import logging
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from support import answers, blobs, command, tones

from mfld import MFLDClassifier, MFLDDetector, MFLDRegressor


@pytest.mark.parametrize(
    "labels",
    [
        np.array([10, -3, 2]),
        np.array([2**62 + 1, 2**62, 0]),
        np.array([10.0, -3.0, 2.0]),
        np.array([True, False, True]),
        np.array(["10", "2", "007"]),
        np.array(["fault 10", " fault  2", 'Ünï, "x"'], dtype=object),
        np.array(["2030-01-01", "2020-01-01", "2025-01-01"], dtype="datetime64[D]"),
    ],
    ids=str,
)
def test_labels_round_trip(labels):
    X, classes = blobs()
    y = labels[classes]
    model = MFLDClassifier(16).fit(X, y)
    model.save("model.mfld")
    for own in [model, pickle.loads(pickle.dumps(model)), MFLDClassifier.load("model.mfld", classes=labels)]:
        assert_array_equal(own.predict(X), y, strict=True)
        assert_array_equal(own.classes_[own.predict_proba(X).argmax(axis=1)], y)


@pytest.mark.parametrize("labels", [[10, -3, 2], [True, False, True], ["b 10", "b 2", "7"]], ids=str)
def test_a_file_alone_gives_back_integers_booleans_and_text(labels):
    X, classes = blobs()
    y = np.array(labels)[classes]
    MFLDClassifier(16).fit(X, y).save("model.mfld")
    assert_array_equal(MFLDClassifier.load("model.mfld").predict(X), y, strict=True)
    with pytest.raises(ValueError, match="the model's classes are"):
        MFLDClassifier.load("model.mfld", classes=["x", "y", "z"])


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (["a", "A", "b"], '"A" and "a" for spellings of one class'),
        (["1", "1.0", "b"], "spellings of one class"),
        (["a", " ", "b"], "blank name"),
        (["a", "b", "c" * 129], "over the limit of 128 bytes"),
        (["a", "a", "a"], "MFLDDetector"),
    ],
)
def test_labels_that_a_model_cannot_keep_are_refused(labels, words):
    X, classes = blobs()
    with pytest.raises(ValueError, match=words):
        MFLDClassifier().fit(X, np.array(labels)[classes])


def test_columns_that_a_file_would_lose_are_kept():
    rows = np.arange(120)
    X = pd.DataFrame({"id": rows, "subject": rows % 4, "label": 1.0, "notes": np.nan})
    model = MFLDClassifier().fit(X, rows >= 60)
    assert model.score(X, rows >= 60) > 0.9
    model.save("model.mfld")
    assert list(MFLDClassifier.load("model.mfld").feature_names_in_) == list(X.columns)


@pytest.mark.parametrize("estimator", [MFLDClassifier, MFLDRegressor, MFLDDetector])
def test_the_command_takes_no_input_for_an_unnamed_label(estimator):
    X, y = blobs()
    X.columns = ["label", "value", "load"]
    model = estimator().fit(X, y)
    model.save("model.mfld")
    X.to_csv("asked.csv", index=False)
    assert_allclose(answers("model.mfld asked.csv --all").strangeness, model.strangeness(X), atol=1e-4)


@pytest.mark.parametrize(("dtype", "kind"), [("Int64", "i"), ("boolean", "b"), ("category", "i")])
def test_labels_of_pandas_own_types_keep_their_kind(dtype, kind):
    X, classes = blobs()
    found = MFLDClassifier(16).fit(X, pd.Series(classes % 2, dtype=dtype)).predict(X)
    assert (found.dtype.kind, found.tolist()) == (kind, (classes % 2).tolist())


def test_columns_in_another_order_are_refused():
    X, y = blobs()
    MFLDClassifier(16).fit(X, y).save("model.mfld")
    with pytest.raises(ValueError, match="same order"):
        MFLDClassifier.load("model.mfld").predict(X[["flow", "heat", "load"]])


def test_the_layout_in_memory_does_not_matter():
    pitches = np.tile([5, 14], 15)
    windows = tones(pitches)
    model = MFLDClassifier(16).fit(windows, pitches)
    packed = np.zeros(windows.shape, dtype=[("flag", "u1"), ("value", "f8")])
    packed["value"] = windows
    for same in [np.asfortranarray(windows), windows[..., ::-1].copy()[..., ::-1], packed["value"], windows.tolist()]:
        assert_array_equal(model.predict_proba(same), model.predict_proba(windows))


def test_a_gap_is_the_training_mean_and_gets_a_note(caplog):
    X, y = blobs()
    model = MFLDClassifier(16).fit(X, y)
    with caplog.at_level(logging.INFO, logger="mfld"):
        assert_array_equal(model.strangeness(X.assign(flow=np.nan)), model.strangeness(X.assign(flow=X.flow.mean())))
    assert caplog.messages == ["the array: filled 150 empty cells with the training mean"]


def test_windows_give_a_quantity_of_any_value_with_intervals():
    pitches, new = np.random.default_rng(0).uniform(4, 20, size=(2, 300))
    model = MFLDRegressor(32, rate=200).fit(tones(pitches), pitches)
    low, high = model.predict_interval(tones(new, seed=1))
    assert model.score(tones(new, seed=1), new) > 0.95
    assert 0.8 < np.mean((low <= new) & (new <= high)) < 0.98
    model.save("model.mfld")
    assert "200" in command("inspect model.mfld")


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"number": "i8"}, 'number must be one of "f32", "i16"'),
        ({"particles": 0}, "particles"),
        ({"particles": -1}, "particles"),
        ({"particles": 10**12}, "particles"),
        ({"keep": 1.5}, "keep must be"),
        ({"centers": 5000}, "centers must be"),
        ({"step_size": float("nan")}, "settings cannot be used"),
        ({"class_weight": {0: 0}}, "class_weight must be from"),
        ({"class_weight": {"0": 2}}, "class_weight names"),
        ({"features": "pitch"}, 'features must be one of "statistics"'),
        ({"features": "bands"}, "this is a table"),
        ({"rate": 50}, "is a table"),
        ({"channel_names": ["a", "b", "c"]}, "is for windows"),
    ],
    ids=str,
)
def test_wrong_parameters_are_refused_and_leave_no_model(parameters, words):
    X, y = blobs()
    model = MFLDClassifier(16, calibrate=False).fit(X, y).set_params(**parameters)
    with pytest.raises((ValueError, TypeError), match=words):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_wrong_data_is_refused():
    X, y = blobs()
    table, pitches = X.to_numpy(), np.tile([5, 14], 10)
    windows = tones(pitches)
    for words, attempt in [
        ("beyond the limit", lambda: MFLDDetector().fit(table * 1e40)),
        ("the array has 3 examples", lambda: MFLDDetector().fit(table[:3])),
        ("149 groups for 150 examples", lambda: MFLDClassifier().fit(X, y, groups=y[1:])),
        ("149 labels for 150 examples", lambda: MFLDDetector().fit(X, states=y[1:])),
        ("300 classes", lambda: MFLDClassifier().fit(np.ones((900, 1)), np.arange(900) % 300)),
        ("at most 16 outputs", lambda: MFLDRegressor().fit(X, np.tile(table, 6))),
        ("at most 1 output", lambda: MFLDRegressor().fit(windows, windows[:, :, 0])),
        ("1 name for 2 columns", lambda: MFLDDetector(channel_names=["ax"]).fit(windows)),
        ("its shape is", lambda: MFLDDetector().fit(windows[..., None])),
        ("is empty", lambda: MFLDDetector().fit(windows[:, :, :0])),
        (r"bytes of RAM; give ram=\d+", lambda: MFLDDetector(ram=10).fit(windows)),
        (r"bytes of flash; give flash=\d+", lambda: MFLDDetector(flash=10).fit(windows)),
        ("takes no table", lambda: MFLDDetector().fit(windows).predict(windows[:, :, 0])),
        ("takes no windows", lambda: MFLDDetector().fit(table).predict(table[:, :, None])),
        ("expecting 2 features", lambda: MFLDDetector().fit(windows).predict(windows.transpose(0, 2, 1))),
    ]:
        with pytest.raises(ValueError, match=words):
            attempt()


def test_messages_name_keywords_and_never_options(caplog):
    X, y = blobs()
    wide = np.random.default_rng(0).normal(size=(20, 1100))
    windows = tones(np.tile([5, 14], 10))
    Path("notes.txt").write_text("mine")
    for words, attempt in [
        (
            'input_transform="full" takes at most 1024 columns and there are 1100; give input_transform="diagonal"',
            lambda: MFLDClassifier(input_transform="full").fit(wide, np.arange(20) % 2),
        ),
        ("ram is for recordings, and this is a table; leave it out", lambda: MFLDClassifier(ram=9000).fit(X, y)),
        (
            "store_examples=False is for recordings, since a model of a table stores none; leave it out",
            lambda: MFLDClassifier(store_examples=False).fit(X, y),
        ),
        (', or give number="i16", or use fewer channels', lambda: MFLDDetector(ram=10).fit(windows)),
        ("write to another file, or give force=True", lambda: MFLDDetector().fit(X).save("notes.txt")),
    ]:
        with pytest.raises(ValueError) as caught:
            attempt()
        assert str(caught.value).endswith(words)
    with caplog.at_level("INFO", logger="mfld"):
        six = np.tile(windows, (1, 3, 1))
        MFLDClassifier(16, number="i16", calibrate=False, n_steps=10).fit(six, np.arange(20) % 2)
    assert "give ram, or give flash, or give features to lift that" in caplog.text


def test_files_are_neither_lost_nor_mistaken():
    model = MFLDDetector().fit(blobs()[0])
    Path("data.csv").write_text("a,b\n1,2\n")
    for write in [model.save, lambda path: model.export(path, "c")]:
        with pytest.raises(ValueError, match="would be lost"):
            write("data.csv")
    with pytest.raises(ValueError, match="data.csv"):
        MFLDDetector.load("data.csv")
    with pytest.raises(FileNotFoundError):
        MFLDDetector.load("gone.mfld")
    with pytest.raises(ValueError, match="give the format"):
        model.export("model.txt")
    model.save(Path("data.csv"), force=True)
    with pytest.raises(ValueError, match="use MFLDDetector.load"):
        MFLDClassifier.load("data.csv")
