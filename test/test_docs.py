import itertools
import re

import matplotlib
import pytest
from matplotlib import pyplot

from collision_checker.cli.main import main

from .pages import ROOT, agrees, blocks, run_commands, run_python

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
NEED_ROS = ("nav2.md", "node.md", "robot.md", "sources.md")
WITH_EXAMPLES = [
    page
    for page in PAGES
    if page.name not in NEED_ROS and {block.language for block in blocks(page)} & {"python", "sh", "console"}
]
COMMAND_LINE = ROOT / "docs" / "command_line.md"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(page):
    if page.name == "bags.md":
        pytest.importorskip("rosbags")
    for printed, shown in itertools.chain(run_commands(page), run_python(page)):
        assert shown is None or agrees(printed, shown), printed


def test_the_ompl_example():
    pytest.importorskip("ompl.geometric", reason="OMPL is not installed")
    for printed, shown in run_python(ROOT / "docs" / "planners.md", with_ompl=True):
        assert shown is None or agrees(printed, shown), printed


def test_the_table_of_options_is_that_of_the_help(capsys):
    with pytest.raises(SystemExit):
        main(["check", "--help"])
    table = "".join(re.findall(r"(?m)^\| `--.*", COMMAND_LINE.read_text(encoding="utf-8")))
    flags = re.compile(r"--[a-z][-a-z]+")
    assert {"--help", *flags.findall(table)} == set(flags.findall(capsys.readouterr().out))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
