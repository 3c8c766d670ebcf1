"""Every example in the README and the docs runs.

A page's `sh` blocks run in order in one shell, and then its `python` blocks in one interpreter, in an empty
folder, with FLEETMEM_URL and FLEETMEM_KEY (an operator's, in a fresh tenant) set. Data blocks must parse.
The line `<!-- not run: REASON -->` above a block exempts it.
"""

import json
import os
import re
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(?P<exempt><!-- not run: \S[^\n]*-->\s*?)?^ *(?P<fence>```+)(?P<language>[^\n]*)\n(?P<code>.*?)^ *(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)
SHELLS = ("sh", "bash", "shell")
PARSERS = {"json": json.loads, "toml": tomllib.loads, "yaml": lambda text: list(yaml.safe_load_all(text))}
NOT_EXAMPLES = ("text", "mermaid")


def blocks(text, *languages):
    """The first line's number, the language and the code, of each block that is not exempt."""
    return [
        (text.count("\n", 0, block.start("code")) + 1, block["language"], textwrap.dedent(block["code"]))
        for block in BLOCK.finditer(text)
        if not block["exempt"] and (block["language"] in languages or not languages)
    ]


def script(text, *languages):
    """Its lines have the numbers that they have in the page."""
    joined = ""
    for line, _, code in blocks(text, *languages):
        joined += "\n" * (line - 1 - joined.count("\n")) + code
    return joined


def run(text, agent, folder):
    inherited = {name: os.environ[name] for name in ("LANG", "TMPDIR") if name in os.environ}
    env = inherited | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(folder),
        "FLEETMEM_URL": agent.url,
        "FLEETMEM_KEY": agent.key,
    }
    text = re.sub(r"http://(127\.0\.0\.1|localhost):8750", agent.url, text)
    for command, languages in ((["bash", "-eo", "pipefail"], SHELLS), ([sys.executable], ["python"])):
        if code := script(text, *languages):
            done = subprocess.run(
                [*command, "-c", code],
                cwd=folder,
                env=env,
                input="",
                capture_output=True,
                text=True,
                timeout=300,
            )
            assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]


def pages(*languages):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page.read_text(), *languages)]


@pytest.mark.parametrize("page", pages(*SHELLS, "python"))
def test_a_pages_examples_run(page, fleet, tmp_path):
    run(page.read_text(), fleet.agent(role="operator"), tmp_path)


@pytest.mark.parametrize("page", pages())
def test_every_other_block_parses_or_is_plain_text(page):
    for line, language, code in blocks(page.read_text()):
        assert language in (*SHELLS, "python", *PARSERS, *NOT_EXAMPLES), (
            f"Line {line}: name the block's language."
        )
        if language in PARSERS:
            PARSERS[language](code)


def test_a_broken_example_fails_unless_it_is_exempt(agent, tmp_path):
    broken = "```sh\nfalse | cat\ntrue\n```\n"
    run(f"<!-- not run: it is broken -->\n{broken}", agent, tmp_path)
    for page in (broken, "```python\nx = 0\n```\nText.\n```python\n1 / x\n```\n"):
        with pytest.raises(AssertionError):
            run(page, agent, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", BLOCK.sub("", page.read_text())
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)$", file.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}, (
                anchor
            )
