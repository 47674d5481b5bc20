# Routes gRPC, gRPC-Web and JSON from a Gateway. It needs the Gateway API 1.2 or later.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - route.yaml
