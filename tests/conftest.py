import asyncio
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

import django
import pytest
from hypothesis import HealthCheck, settings

from tests.support.serving import serve

# Before Django reads its settings: tests never touch the user's own data or choice of engines.
for name in [
    name for name in os.environ if name.startswith(("SPECDEMO_", "OPENAI_", "DATABASE_URL", "REDIS_URL"))
]:
    if name not in ("SPECDEMO_CACHE", "SPECDEMO_CHROMIUM"):
        del os.environ[name]
HOME = os.environ["SPECDEMO_HOME"] = tempfile.mkdtemp(prefix="specdemo-test-")
os.environ["SPECDEMO_ENV_FILE"] = os.devnull
os.environ["DJANGO_SETTINGS_MODULE"] = "specdemo.settings"
django.setup()

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

# These load a model, or start a server or a browser. Other slow tests carry the mark themselves.
SLOW_FIXTURES = {
    *("engines", "rag", "small_folder", "tokenizer", "llm", "recogniser", "whisper", "ctc", "voice", "talk"),
    *("server", "site", "service", "hub", "installed", "playwright"),
}
# These folders and files mostly wait on a server or a browser, and give the models little or no work.
WAITING = (
    *("tests/shipping/", "tests/agent/engines/hosted/", "tests/agent/models/test_store.py"),
    *("tests/specdemo/compare/", "tests/specdemo/classroom/", "tests/lab/"),
    *(f"tests/browser/test_{name}.py" for name in ("bad_input", "classroom", "failed_save", "hosted")),
    *(
        f"tests/browser/test_{name}.py"
        for name in ("lessons", "lessons_aloud", "mechanisms", "poll", "showing", "timeline")
    ),
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks slow tests, and puts them in two lanes for xdist.

    Those that mostly wait on servers run beside those that keep the models busy. Quick tests have no lane,
    so the worker that finishes first takes them.
    """
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("slow") or item.get_closest_marker("reference"):
            waits = item.nodeid.startswith(WAITING)
            item.add_marker(pytest.mark.xdist_group("servers" if waits else "models"))


def pytest_unconfigure():
    shutil.rmtree(HOME, ignore_errors=True)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of a real `demo` process with the real models, warm."""
    with serve(tmp_path_factory.mktemp("server")) as url:
        yield url


@pytest.fixture(scope="session")
def engines():
    """The real local engines, in this process."""
    from agent.engines.selection import Selection
    from specdemo.serving.engines import engine_pool

    with ThreadPoolExecutor() as pool:  # this thread may already have a loop
        return pool.submit(asyncio.run, engine_pool.engines(Selection())).result()
