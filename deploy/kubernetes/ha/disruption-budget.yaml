apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: parlor
spec:
  maxUnavailable: 1
  # While the database is down no pod is ready, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: parlor
