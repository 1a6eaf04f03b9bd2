import json
import signal
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from luffa import backend
from luffa.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts background jobs with SIGINT ignored, and the tests of Ctrl-C need it, here and in their subprocesses.
signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def assert_refused(self, cause):
        assert (self.status, self.out) == (2, "")
        assert cause in self.err
        assert self.err.count("\n") == 1


@pytest.fixture
def cli(capsys):
    """Run `luffa` with these arguments in this process."""
    return lambda *arguments: Finished(main([str(argument) for argument in arguments]), *capsys.readouterr())


@pytest.fixture(params=backend.available())
def every_backend(request):
    with backend.use(request.param):
        yield request.param
