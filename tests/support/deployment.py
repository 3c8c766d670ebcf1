"""Reads the files that deploy fleetmem."""

from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
CLUSTER_CONFIG = ROOT / "deploy" / "k8s" / "base" / "nats-cluster.conf"


def compose_services():
    """The containers of docker-compose.yml that run fleetmem's own image, by name."""
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    return {name: service for name, service in services.items() if service["image"].startswith("fleetmem:")}


def variables_in(file):
    return dict(line.split("=", 1) for line in file.read_text().splitlines())
