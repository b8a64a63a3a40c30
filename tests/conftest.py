import asyncio
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

import django
import pytest
from hypothesis import HealthCheck, settings

from tests.support.stand_in import KEY, stand_in

# Before Django reads its settings: tests never touch the user's own data or choice of engines.
for name in [
    name for name in os.environ if name.startswith(("SPECDEMO_", "OPENAI_", "DATABASE_URL", "REDIS_URL"))
]:
    if name not in ("SPECDEMO_CACHE", "SPECDEMO_CHROMIUM"):
        del os.environ[name]
HOME = os.environ["SPECDEMO_HOME"] = tempfile.mkdtemp(prefix="specdemo-test-")
os.environ["SPECDEMO_ENV_FILE"] = os.devnull
os.environ["SPECDEMO_THREADS"] = "1"  # the workers share the cores, and a waiting thread would spin
os.environ["DJANGO_SETTINGS_MODULE"] = "specdemo.settings"
django.setup()

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")

# These load a model, or start a server or a browser. Other slow tests carry the mark themselves.
SLOW_FIXTURES = {
    *("engines", "rag", "small_folder", "tokenizer", "llm", "whisper", "ctc", "voice", "kokoro_voice"),
    *("server", "local_server", "hosted_server", "site", "service", "installed", "hub", "playwright"),
}
# The tests that use one of these fixtures go to the same worker, so that the models are loaded once.
WORKER_OF = {"local_server": "server", "engines": "engines", "rag": "engines", "ctc": "engines"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks slow tests, and groups the tests for xdist: by `WORKER_OF`, or else by file."""
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        groups = (group for fixture, group in WORKER_OF.items() if fixture in item.fixturenames)
        item.add_marker(pytest.mark.xdist_group(next(groups, item.location[0])))


def pytest_terminal_summary(terminalreporter, config):
    if "not on_demand" in config.option.markexpr:
        terminalreporter.write_line(
            "Left out: the PyTorch comparisons, load tests, fuzzers and tests of the benchmarks. "
            "`scripts/test --on-demand` runs them."
        )


def pytest_unconfigure():
    shutil.rmtree(HOME, ignore_errors=True)


@pytest.fixture(scope="session")
def local_servers_service():
    """What answers when a visitor of `local_server` chooses a hosted engine."""
    with stand_in() as service:
        yield service


@pytest.fixture(scope="session")
def local_server(local_servers_service, kokoro_voice):
    """The address of a real `demo` process with the real models, warm. It has no Chinese language model."""
    chinese = {"SPECDEMO_VOICE_ZH": kokoro_voice, "SPECDEMO_LLM_MODEL_ZH": "example/not-downloaded"}
    with local_servers_service.serving(env={"OPENAI_API_KEY": KEY, **chinese}) as server:
        server.wait_for_engines()
        yield server.origin


@pytest.fixture(scope="session")
def hosted_server():
    """The same with stand-ins for engines, which always hear one question and give one reply."""
    with stand_in() as service, service.serving("--hosted") as server:
        server.wait_for_engines()
        yield server.origin


@pytest.fixture
def server(request):
    """`hosted_server`, unless the test also uses `local_server`."""
    return request.getfixturevalue(
        "local_server" if "local_server" in request.fixturenames else "hosted_server"
    )


@pytest.fixture(scope="session")
def engines():
    """The real local engines, in this process."""
    from agent.engines.selection import Selection
    from specdemo.serving.engines import engine_pool

    with ThreadPoolExecutor() as pool:  # this thread may already have a loop
        return pool.submit(asyncio.run, engine_pool.engines(Selection())).result()


@pytest.fixture(scope="session")
def kokoro_voice():
    """A value for SPECDEMO_VOICE_ZH: the default Chinese voice as a file, with its model downloaded."""
    from tests.support.kokoro import voice_setting

    return voice_setting()
