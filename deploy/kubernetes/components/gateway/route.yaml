apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: parlor
  namespace: parlor
spec:
  parentRefs:
    - name: gateway
  hostnames:
    - parlor.example.com
  rules:
    - backendRefs:
        - name: parlor
          port: 50051
