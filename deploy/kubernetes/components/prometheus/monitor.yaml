apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: parlor
  namespace: parlor
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: parlor
  podMetricsEndpoints:
    - port: ops
      path: /metrics
      interval: 30s
