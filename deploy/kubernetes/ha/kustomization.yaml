# Replicas that share a PostgreSQL database.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: parlor
resources:
  - ../base
  - autoscaler.yaml
  - disruption-budget.yaml
  - network-policy.yaml
patches:
  - path: replicas.yaml
