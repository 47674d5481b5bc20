# Adds the games in /plugins of the image `parlor-plugins`, which needs a `cp`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: engine.yaml
    target: { kind: Deployment|StatefulSet, name: parlor }
