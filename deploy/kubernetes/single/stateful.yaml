apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: parlor
spec:
  # Keep this at 1: a second replica would have a separate store. Use the `ha` overlay for more.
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
