apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: parlor
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: parlor }
  minReplicas: 2
  # Each pod opens up to 12 connections, and PostgreSQL allows 100 by default. That leaves room for
  # three more pods, which may be starting or draining during a rollout.
  maxReplicas: 5
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
  behavior:
    # A new pod takes up to max_connection_age to get its share of connections, so wait before
    # adding more.
    scaleUp:
      policies:
        - { type: Pods, value: 2, periodSeconds: 300 }
