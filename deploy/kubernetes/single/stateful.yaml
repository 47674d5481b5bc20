apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: parlor
spec:
  # A second replica would have sessions of its own. Use `ha` for more.
  replicas: 1
  serviceName: parlor
  template:
    spec:
      containers:
        - name: engine
          volumeMounts:
            - name: data
              mountPath: /var/lib/parlor
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
