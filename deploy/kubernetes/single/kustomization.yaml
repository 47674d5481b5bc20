# One engine, with SQLite on a volume.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: parlor
resources:
  - ../base
configMapGenerator:
  - name: parlor-settings
    behavior: merge
    literals:
      - PARLOR_STORE=sqlite:/var/lib/parlor/parlor.db
patches:
  - path: stateful.yaml
    target: { kind: Deployment, name: parlor }
    options: { allowKindChange: true }
