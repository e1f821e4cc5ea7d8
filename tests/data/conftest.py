import tracemalloc

import pytest

from course_lib import load
from course_lib.data import DataError


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home") / "cache"
    monkeypatch.setenv("COURSE_DATA", str(folder))
    return folder


@pytest.fixture(scope="session")
def clothes():
    """Sixty real images and their labels, sorted by class as such files often are."""
    X, y = load("fashion-sample").train.take(slice(60))
    return X[y.argsort()], y[y.argsort()]


@pytest.fixture
def refused():
    """Check that a path is refused, with its name and these words, and in little memory."""

    def check(path, *words, **options):
        tracemalloc.start()
        try:
            with pytest.raises(DataError) as caught:
                load(path, **options)
            assert tracemalloc.get_traced_memory()[1] < 30e6
        finally:
            tracemalloc.stop()
        assert str(path) in str(caught.value)
        for word in words:
            assert word in str(caught.value).replace(str(path), "")

    return check
