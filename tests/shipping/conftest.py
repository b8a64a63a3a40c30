import pytest

from benchmarks.manifest import bundled_manifest, read_manifest


@pytest.fixture(scope="session")
def question():
    return read_manifest(bundled_manifest())[0]
