import pytest

import touchline

from support import TRACKING, Folder, lacking


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "session")


@pytest.fixture(scope="session")
def tracking():
    if not TRACKING.is_dir():
        lacking("the real recordings are not beside the repository, in ../shared/data/tracking")
    return TRACKING


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's results, and the folder that they and its recordings are written in."""
    out = tmp_path_factory.mktemp("demo")
    results = touchline.demo(out / "recordings")
    results.write(out)
    return results, out
