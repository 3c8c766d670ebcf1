"""The TypeScript client is packed, installed in another project, and run against a real gateway."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.support.commands import as_agent
from tests.support.programs import installed
from tests.support.team import team_server
from tests.support.tls import AUTHORITY

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "libs/typescript"
PROGRAMS = Path(__file__).parent / "typescript"
QUIETLY = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
MANUAL_PRINTS = "Deploys are frozen on Fridays.\nnot_found\n"


def run(folder, *command, env=None, status=0):
    path = f"{installed('nodejs=22') / 'bin'}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "npm_config_update_notifier": "false"} | (env or {})
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout[-6000:] + done.stderr[-3000:]
    return done


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A copy of the source, with its locked tools."""
    folder = tmp_path_factory.mktemp("typescript") / "package"
    shutil.copytree(SOURCE, folder, ignore=shutil.ignore_patterns("node_modules", "dist", "*.tgz"))
    run(folder, "npm", "ci", *QUIETLY)
    return folder


@pytest.fixture(scope="module")
def project(package):
    """Someone's project, with the packed client, and with the test programs and the manual's examples compiled."""
    folder = shutil.copytree(PROGRAMS, package.with_name("project"))
    examples = re.findall(r"^```ts\n(.*?)^```$", (ROOT / "docs/typescript.md").read_text(), re.M | re.S)
    (folder / "manual.ts").write_text("\n".join(examples))
    (folder / "package.json").write_text('{"type": "module"}')
    run(package, "npm", "pack", "--pack-destination", folder)
    locked = json.loads((package / "package-lock.json").read_text())["packages"]
    others = ("ai", "zod", "@types/node", "@types/json-schema")
    pinned = [f"{name}@{locked[f'node_modules/{name}']['version']}" for name in others]
    run(folder, "npm", "install", *QUIETLY, *folder.glob("*.tgz"), *pinned)
    options = ("--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "--types", "node")
    run(folder, package / "node_modules/.bin/tsc", *options, *folder.glob("*.ts"))
    return folder


def test_the_source_passes_eslint(package):
    run(package, "npm", "run", "lint")


def test_the_package_has_the_projects_version_and_its_lock_names_no_registry():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    locked = json.loads((SOURCE / "package-lock.json").read_text())
    assert json.loads((SOURCE / "package.json").read_text())["version"] == locked["version"] == version
    assert [name for name, each in locked["packages"].items() if "resolved" in each] == []


@pytest.mark.parametrize("program", sorted(each.stem for each in PROGRAMS.glob("*.test.ts")))
def test_the_installed_client_passes(project, agent, program):
    report = run(
        project, "node", "--test", "--test-reporter=tap", f"{program}.js", env=as_agent(agent)
    ).stdout
    declared = re.findall(r"^test\(", (PROGRAMS / f"{program}.ts").read_text(), re.M)
    assert f"# pass {len(declared)}\n" in report


def test_the_manuals_examples_run(project, agent):
    printed = run(project, "node", "manual.js", env=as_agent(agent)).stdout
    assert printed == MANUAL_PRINTS


def test_a_second_user_connects_over_tls_once_node_has_the_servers_authority(project):
    with team_server() as team:
        mate, invited = team.mate, json.loads(team.own("add-teammate", "reviewer-1", "--json"))
        theirs = shutil.copytree(project, mate.home / "project", symlinks=True)
        node = (*mate.become, installed("nodejs=22") / "bin/node")
        assert mate.run(*node, "--print", "process.geteuid()").stdout.strip() == str(mate.uid) != "0"

        env = {"FLEETMEM_URL": invited["url"], "FLEETMEM_KEY": invited["key"]}
        assert "set NODE_EXTRA_CA_CERTS" in mate.run(*node, theirs / "manual.js", env=env, status=1).stderr
        env["NODE_EXTRA_CA_CERTS"] = mate.give("ca.pem", AUTHORITY.cert_pem.bytes()).name
        assert mate.run(*node, theirs / "manual.js", env=env).stdout == MANUAL_PRINTS
