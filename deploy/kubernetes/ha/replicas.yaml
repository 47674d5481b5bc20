apiVersion: apps/v1
kind: Deployment
metadata:
  name: parlor
spec:
  # `replicas` is left out, because each apply would reset the number that the autoscaler chose.
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: parlor
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: parlor
      containers:
        - name: engine
          env:
            - name: PARLOR_STORE
              valueFrom:
                secretKeyRef: { name: parlor-database, key: url }
            - name: PARLOR_STORE_PASSWORD_FILE
              value: /etc/parlor/database/password
          volumeMounts:
            - name: database
              mountPath: /etc/parlor/database
              readOnly: true
      volumes:
        - name: database
          secret:
            secretName: parlor-database
            defaultMode: 0440
