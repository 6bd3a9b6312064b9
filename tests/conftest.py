import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_sessionfinish(session):
    """In CI everything is there, so a skip would only hide a test."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("TERMSPACE_NO_SKIPS") and (skipped := reporter.stats.get("skipped")):
        reporter.write_line(f"\nThese may not skip: {[report.nodeid for report in skipped]}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_raises():
    """A shell starts a background job with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test collections are not in ../shared/data")
    return folder
