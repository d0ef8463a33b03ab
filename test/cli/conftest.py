import pytest

from collision_checker.cli.main import main


@pytest.fixture
def run(capsys):
    """The exit status, stdout and stderr of `check`."""
    return lambda *arguments: (main(["check", *arguments]), *capsys.readouterr())
