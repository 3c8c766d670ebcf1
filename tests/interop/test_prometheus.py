"""The shipped rules and dashboard, against promtool and a real Prometheus that scrapes a running fleetmem."""

import asyncio
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import yaml

from fleetmem_contracts.errors import HTTP_STATUS
from tests.support.agents import http, unique
from tests.support.deployment import ROOT
from tests.support.fake_embeddings import FakeEmbeddings
from tests.support.installation import Installation, free_port, wait_until
from tests.support.metrics import free_port_pair, ports_of, scrape
from tests.support.programs import installed
from tests.support.publishing import event, line_of

SHIPPED = ROOT / "deploy/observability"
RULES = {
    rule["alert"]: rule
    for rule in yaml.safe_load((SHIPPED / "alerts.yaml").read_text())["groups"][0]["rules"]
}
PANELS = {panel["title"]: panel for panel in json.loads((SHIPPED / "dashboard.json").read_text())["panels"]}


@pytest.fixture(scope="module")
def promtool(tmp_path_factory):
    """From PATH, or out of Debian's package: conda-forge's Prometheus comes without it."""
    folder = tmp_path_factory.mktemp("promtool")
    if not (program := shutil.which("promtool")):
        subprocess.run(["apt-get", "download", "-qq", "prometheus"], cwd=folder, check=True, timeout=600)
        subprocess.run(["dpkg", "-x", *folder.glob("*.deb"), folder], check=True)
        program = folder / "usr/bin/promtool"

    def run(*words):
        done = subprocess.run([program, *words], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.fixture(scope="module")
def embeddings():
    with FakeEmbeddings() as fake:
        yield fake


@pytest.fixture(scope="module")
def measured(tmp_path_factory, embeddings):
    env = {**embeddings.environment, "FLEETMEM_METRICS_PORT": free_port_pair()}
    with Installation(tmp_path_factory.mktemp("measured") / "data", env) as installation:
        yield installation


async def publish(installation, agent):
    async with line_of(installation.nats(), agent) as line:
        await line.ask(event(content="Published by a pipeline."))


def use(installation, embeddings):
    """Something for every panel to show."""
    agent = installation.agent()
    agent.remember(content="Use postgres://app:Fake-pw-5521@db.example/x")
    agent.refused("remember")
    asyncio.run(publish(installation, agent))
    embeddings.status = 500
    try:
        agent.recall(query=unique("unseen"))
    finally:
        embeddings.repair()


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory, measured, embeddings):
    """Runs the shipped configuration, with the installation's ports in place of DNS."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    config = yaml.safe_load((SHIPPED / "prometheus.yaml").read_text())
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
    [job] = config["scrape_configs"]
    del job["dns_sd_configs"]
    job["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in ports_of(measured)]}]
    (folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
    shutil.copy(SHIPPED / "alerts.yaml", folder)

    def ask(path, **parameters):
        answer = http().get(f"http://{address}/api/v1/{path}", params=parameters).json()
        assert answer["status"] == "success", answer
        return answer["data"]

    def has_scraped():
        with suppress(httpx.TransportError, json.JSONDecodeError):
            return ask("query", query="count(count_over_time(up[1m]) > 2) == 2")["result"]

    command = [installed("prometheus") / "bin/prometheus", "--config.file=prometheus.yaml"]
    with subprocess.Popen(
        [*command, f"--web.listen-address={address}", "--log.level=warn"], cwd=folder
    ) as server:
        try:
            use(measured, embeddings)
            wait_until(has_scraped, 120, "Prometheus")
            use(measured, embeddings)
            yield ask
        finally:
            server.terminate()


def first_series(prometheus, query):
    """Waits for the query to have a value, and returns its labels."""

    def series():
        return [each for each in prometheus("query", query=query)["result"] if each["value"][1] != "NaN"]

    return wait_until(series, 15, query)[0]["metric"]


def test_promtool_accepts_the_configuration_and_its_rules(promtool):
    promtool("check", "config", SHIPPED / "prometheus.yaml")


def test_each_alert_fires_on_its_fault_and_not_short_of_it(promtool, tmp_path):
    cases = yaml.safe_load(Path(__file__).with_name("alert_cases.yaml").read_text())
    assert set(cases) == set(RULES)
    tests = [
        {
            "name": f"{name} {case}",
            "interval": "1m",
            "input_series": [{"series": key, "values": values} for key, values in cases[name][case].items()],
            "promql_expr_test": [
                {
                    "expr": f'count(ALERTS{{alertname="{name}", alertstate="firing"}}) or vector(0)',
                    "eval_time": "20m",
                    "exp_samples": [{"labels": "{}", "value": firing}],
                }
            ],
        }
        for name in cases
        for case, firing in (("fires", 1), ("quiet", 0))
    ]
    (tmp_path / "cases.yaml").write_text(
        yaml.safe_dump({"rule_files": [str(SHIPPED / "alerts.yaml")], "tests": tests})
    )
    promtool("test", "rules", tmp_path / "cases.yaml")


def test_each_alert_has_its_entry_in_the_runbook():
    assert re.findall(r"^## (Fleetmem\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE) == list(
        RULES
    )
    for name, rule in RULES.items():
        assert rule["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"


@pytest.mark.parametrize("title", PANELS)
def test_each_panel_has_data_and_the_labels_of_its_legend(prometheus, title):
    for target in PANELS[title]["targets"]:
        labels = first_series(prometheus, target["expr"].replace("$__rate_interval", "5m"))
        assert set(re.findall(r"{{(\w+)}}", target["legendFormat"])) <= set(labels)


@pytest.mark.parametrize("name", RULES)
def test_each_alert_reads_series_that_exist(prometheus, name):
    selectors = re.findall(r"\b(?:fleetmem_\w+|up)(?:{[^}]*})?", RULES[name]["expr"])
    assert selectors
    for selector in selectors:
        # A healthy system has none of the outcomes that alerts look for.
        first_series(prometheus, re.sub(r'outcome=~"[^"]*"', 'outcome!=""', selector))


def test_the_log_says_why_the_vector_index_lags(measured, embeddings):
    embeddings.status = 413
    try:
        measured.agent().remember(content="Too much for the endpoint.")
        wait_until(lambda: "answered HTTP 413" in measured.output(), what="the cause in the log")
    finally:
        embeddings.repair()


def test_500_principals_add_no_series(measured, embeddings):
    def visit(_):
        agent = measured.agent("crowd")
        agent.remember(content=f"{agent.principal} was here.")
        agent.recall(query="here")

    def series():
        # Which error codes have come up, and whether an index ever lagged, is a matter of timing.
        timed = {("outcome", code) for code in (*HTTP_STATUS, "ok", "failed")}
        found = scrape(*ports_of(measured))
        return {(name, labels - timed) for name, labels in found if name != "fleetmem_degraded_total"}

    visit(0)
    measured.agent(role="reviewer").verify_audit()
    before = series()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(visit, range(500)))
    assert series() - before == set()
