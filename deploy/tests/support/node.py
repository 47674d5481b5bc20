"""Stands in for a kubelet and kube-proxy: runs the Service's pods, and balances connections."""

import random
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event, Timer

from support.control_plane import ControlPlane
from support.helpers import Json, wait_for
from support.pod import Pod
from support.relay import Address, Relay

SERVICE = "127.0.0.1:50051"
# How long new connections still reach a pod that is being deleted.
ENDPOINT_LAG = 2


class Node:
    def __init__(self, api: ControlPlane, folder: Path) -> None:
        self.api, self.folder = api, folder
        self.service: Json = api.get("services/parlor")["spec"]
        self.pods: list[Pod] = []
        self.endpoints: list[Pod] = []
        self.tasks: dict[str, Future[None]] = {}
        self.closing = Event()
        self.threads = ThreadPoolExecutor(max_workers=32)
        self.relay = Relay(("127.0.0.1", self.service["ports"][0]["port"]), self.choose_endpoint)
        self.tasks["node"] = self.threads.submit(self.watch_for_pods)

    def close(self) -> None:
        self.closing.set()
        self.relay.close()
        self.threads.shutdown()
        for pod in self.pods:
            pod.kill()
        self.check()

    def check(self) -> None:
        """Raises whatever has gone wrong in a pod."""
        for task in list(self.tasks.values()):
            if task.done():
                task.result()

    def wait_until_serving(self, replicas: int, replacing: list[Pod] | None = None) -> list[Pod]:
        def settled() -> bool:
            self.check()
            gone = all(pod.process.poll() is not None for pod in replacing or [])
            return gone and len(self.endpoints) == replicas

        wait_for(f"{replicas} ready pods", settled)
        return list(self.endpoints)

    def choose_endpoint(self) -> Address | None:
        pod = random.choice(list(self.endpoints) or [None])
        return (pod.ip, pod.port(self.service["ports"][0]["targetPort"])) if pod else None

    def watch_for_pods(self) -> None:
        selector = ",".join(f"{key}={value}" for key, value in self.service["selector"].items())
        while not self.closing.wait(0.2):
            for manifest in self.api.get(f"pods?labelSelector={selector}")["items"]:
                if (uid := manifest["metadata"]["uid"]) not in self.tasks:
                    self.tasks[uid] = self.threads.submit(self.run_pod, manifest)

    def run_pod(self, manifest: Json) -> None:
        name = manifest["metadata"]["name"]
        path = f"pods/{name}"
        binding = {"metadata": {"name": name}, "target": {"name": "node"}}
        self.api.call("POST", f"{path}/binding", binding)
        pod = Pod(self.api, manifest, self.folder)
        self.pods.append(pod)
        wait_for("the pod to start", lambda: pod.passes("startupProbe"))
        wait_for("the pod to be ready", lambda: pod.passes("readinessProbe"))
        self.endpoints.append(pod)
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        self.api.call("PATCH", f"{path}/status", {"status": status})

        while "deletionTimestamp" not in self.api.get(path)["metadata"]:
            assert pod.passes("livenessProbe")
            if self.closing.wait(0.2):
                return
        Timer(ENDPOINT_LAG, self.endpoints.remove, [pod]).start()
        pod.terminate()
        self.api.call("DELETE", path, {"gracePeriodSeconds": 0})
