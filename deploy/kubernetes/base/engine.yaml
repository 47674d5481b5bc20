apiVersion: apps/v1
kind: Deployment
metadata:
  name: parlor
  labels:
    app.kubernetes.io/name: parlor
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: parlor
  template:
    metadata:
      labels:
        app.kubernetes.io/name: parlor
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # This is long enough for the preStop sleep and then drain_timeout.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: engine
          image: parlor:0.1.0
          command: [parlor-engine]
          args: [serve]
          envFrom:
            - configMapRef:
                name: parlor-settings
          ports:
            - name: grpc
              containerPort: 50051
            - name: ops
              containerPort: 9090
          # Allows two minutes for a migration and the plugins' checks.
          startupProbe:
            httpGet: { path: /livez, port: ops }
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /livez, port: ops }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: ops }
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # New connections keep arriving until every node has dropped the endpoint.
            preStop:
              sleep: { seconds: 5 }
          # No CPU limit: throttling would delay every session's commit.
          # The memory limit is the request, plus plugin_total_memory, plus 128 MiB to spare.
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: keys
              mountPath: /etc/parlor/keys
              readOnly: true
            # With PostgreSQL, the games' libraries are unpacked here.
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: keys
          secret:
            secretName: parlor-keys
            defaultMode: 0440
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
