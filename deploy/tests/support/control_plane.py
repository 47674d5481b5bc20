"""A real Kubernetes API server, with the controllers that turn workloads into pods."""

import json
import os
import secrets
import ssl
import subprocess
import urllib.request
from base64 import b64decode
from contextlib import ExitStack
from pathlib import Path

from support.helpers import Json, run, wait_for

SERVER = "https://127.0.0.1:6443"
CONTROLLERS = "deployment,disruption,horizontalpodautoscaling,replicaset,serviceaccount,statefulset"


def make_certificate(certificate: Path, key: Path, name: str) -> None:
    """Makes a self-signed certificate for a name such as `DNS:parlor`."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    more = ["-addext", f"subjectAltName={name}", "-out", str(certificate), "-keyout", str(key)]
    subprocess.run([*command.split(), *more], check=True, capture_output=True)


def kubectl(*arguments: str | Path, stdin: str = "") -> str:
    return run("kubectl", "--warnings-as-errors", "--namespace=parlor", *arguments, stdin=stdin)


class ControlPlane:
    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        """Starts the control plane, and points kubectl at it."""
        self.folder, self.cleanup = folder, cleanup
        self.token = secrets.token_hex()
        (folder / "tokens.csv").write_text(f"{self.token},admin,1,system:masters\n")
        make_certificate(folder / "server.crt", folder / "server.key", "IP:127.0.0.1")
        self.tls_context = ssl.create_default_context(cafile=folder / "server.crt")
        cluster = {"server": SERVER, "certificate-authority": "server.crt"}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": self.token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))
        os.environ.update(KUBECONFIG=str(folder / "kubeconfig"), KUBECACHEDIR=str(folder / "cache"))

        self.start("etcd --data-dir=etcd")
        self.start("""kube-apiserver --etcd-servers=http://127.0.0.1:2379
            --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
            --service-cluster-ip-range=127.77.0.0/24 --token-auth-file=tokens.csv
            --tls-cert-file=server.crt --tls-private-key-file=server.key
            --service-account-key-file=server.key --service-account-signing-key-file=server.key
            --service-account-issuer=https://localhost""")
        wait_for(f"the API server in {folder}", self.is_ready)
        self.start(f"""kube-controller-manager --kubeconfig=kubeconfig --secure-port=0
            --leader-elect=false --horizontal-pod-autoscaler-sync-period=1s
            --controllers={CONTROLLERS}""")

    def start(self, command: str) -> None:
        words = command.split()
        with (self.folder / f"{words[0]}.log").open("w") as log:
            process = subprocess.Popen(words, cwd=self.folder, stdout=log, stderr=log)
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)

    def is_ready(self) -> bool:
        try:
            return self.request("GET", "/readyz") == b"ok"
        except OSError:
            return False

    def request(self, method: str, path: str, body: Json | None = None) -> bytes:
        media = (
            "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        )
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": media}
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(SERVER + path, data, headers, method=method)
        with urllib.request.urlopen(request, context=self.tls_context) as reply:
            return bytes(reply.read())

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        """Acts on a core resource in the namespace `parlor`."""
        return dict(json.loads(self.request(method, f"/api/v1/namespaces/parlor/{path}", body)))

    def get(self, path: str) -> Json:
        return self.call("GET", path)

    def secret(self, name: str) -> dict[str, str]:
        data = self.get(f"secrets/{name}")["data"]
        return {key: b64decode(value).decode() for key, value in data.items()}
