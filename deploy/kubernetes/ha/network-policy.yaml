apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: parlor
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: parlor
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: grpc
      from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              parlor-client: "true"
    - ports:
        - port: ops
      from:
        - namespaceSelector:
            matchLabels:
              parlor-monitoring: "true"
  # Allows DNS and PostgreSQL at any address, since a managed database's address may change.
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
        - { port: 5432, protocol: TCP }
