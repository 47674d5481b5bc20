"""Stand-ins for the Gateway API's and the Prometheus Operator's definitions.

A real cluster has the full definitions. These accept any fields, so only metadata is checked.
"""

import json

from support.control_plane import kubectl

GROUPS = {
    "GRPCRoute": "gateway.networking.k8s.io",
    "HTTPRoute": "gateway.networking.k8s.io",
    "PodMonitor": "monitoring.coreos.com",
    "PrometheusRule": "monitoring.coreos.com",
}


def declare_custom_kinds() -> None:
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    definitions = [
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {
                "name": f"{kind.lower()}s.{group}",
                "annotations": {"api-approved.kubernetes.io": "unapproved, a stand-in"},
            },
            "spec": {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": f"{kind.lower()}s"},
                "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
            },
        }
        for kind, group in GROUPS.items()
    ]
    kubectl("apply", "--filename=-", stdin="\n".join(map(json.dumps, definitions)))
    kubectl("wait", "--for=condition=Established", "crd", "--all")
