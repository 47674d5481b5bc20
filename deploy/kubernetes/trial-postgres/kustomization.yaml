# A database for trying `ha` out. It has no standby, backups or TLS.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: parlor
resources:
  - postgres.yaml
