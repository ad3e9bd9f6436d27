import json
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import artmi_engine as artmi
from artmi_engine.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """No test touches the user's own cache."""
    monkeypatch.setenv("ARTMI_CACHE_DIR", str(folder := tmp_path_factory.getbasetemp() / "cache"))
    return folder


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def fails(self, status, *phrases):
        """Assert a one-line error with these phrases, and nothing else."""
        assert (self.status, self.out) == (status, "")
        assert self.err.startswith("error: ") and self.err.count("\n") == 1
        for phrase in phrases:
            assert phrase in self.err


@pytest.fixture
def cli(capsys, caplog):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        # Outside pytest, whatever a library logs would reach the terminal.
        assert not caplog.records
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """A small synthetic corpus on disk. Tests must not change it."""
    return artmi.write_synthetic_corpus(tmp_path_factory.mktemp("lab"), utterances=14)
