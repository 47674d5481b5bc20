apiVersion: apps/v1
kind: Deployment
metadata:
  name: parlor
spec:
  template:
    spec:
      initContainers:
        - name: plugins
          image: parlor-plugins
          command: [cp, -RLf, /plugins/., /etc/parlor/plugins]
          resources:
            requests: { cpu: 50m, memory: 64Mi }
            limits: { memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: plugins
              mountPath: /etc/parlor/plugins
      containers:
        - name: engine
          env:
            - name: PARLOR_PLUGINS
              value: /etc/parlor/plugins
          volumeMounts:
            - name: plugins
              mountPath: /etc/parlor/plugins
              readOnly: true
      volumes:
        - name: plugins
          emptyDir: {}
