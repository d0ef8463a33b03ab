import itertools
import json

import pytest

from collision_checker.cli.main import main


@pytest.fixture
def run(capsys):
    """The exit status, stdout and stderr of `replay`."""
    return lambda bag, params, *more: (
        main(["replay", str(bag), "--params", str(params), *map(str, more)]),
        *capsys.readouterr(),
    )


@pytest.fixture
def run_json(run):
    """With the checks in place of stdout."""

    def run_json(*arguments):
        status, out, err = run(*arguments, "--json")
        return status, [json.loads(line) for line in out.splitlines()], err

    return run_json


@pytest.fixture
def params(tmp_path):
    from .recording import PARAMETERS

    (tmp_path / "robot.yaml").write_text(PARAMETERS)
    return tmp_path / "robot.yaml"


@pytest.fixture
def record(tmp_path):
    from .recording import write

    numbers = itertools.count()
    return lambda messages, **options: write(tmp_path / f"bag_{next(numbers)}", messages, **options)
