"""Every container's memory limit has room for the engine and for all of its plugins' workers."""

import json
import re

import pytest
import yaml

from support.helpers import ROOT, run

# The workers can pass their budget for a moment, before the engine stops one.
SPARE_BYTES = 128 << 20


def size(text: str) -> int:
    found = re.fullmatch(r"(\d+)([MG])iB?", text)
    assert found, text
    return int(found[1]) << {"M": 20, "G": 30}[found[2]]


@pytest.mark.parametrize("overlay", ["single", "ha"])
def test_a_pod_has_room_for_its_workers(overlay: str) -> None:
    built = run("kubectl", "kustomize", ROOT / "deploy/kubernetes" / overlay)
    resources = {resource["kind"]: resource for resource in yaml.safe_load_all(built)}
    workload = resources.get("StatefulSet") or resources["Deployment"]
    [engine] = workload["spec"]["template"]["spec"]["containers"]
    request, limit = (size(engine["resources"][it]["memory"]) for it in ("requests", "limits"))
    workers = size(resources["ConfigMap"]["data"]["PARLOR_PLUGIN_TOTAL_MEMORY"])
    assert request + workers + SPARE_BYTES <= limit


@pytest.mark.parametrize("service", ["engine-1", "engine-2"])
def test_a_compose_service_has_room_for_its_workers(service: str) -> None:
    compose = ["docker-compose", "--file", str(ROOT / "deploy/image/compose.yaml")]
    config = json.loads(run("env", "POSTGRES_PASSWORD=x", *compose, "config", "--format=json"))
    engine = config["services"][service]
    workers = size(engine["environment"]["PARLOR_PLUGIN_TOTAL_MEMORY"])
    assert int(engine["mem_reservation"]) + workers + SPARE_BYTES <= int(engine["mem_limit"])
