apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: parlor-postgres
spec:
  serviceName: parlor-postgres
  selector:
    matchLabels:
      app.kubernetes.io/name: parlor-postgres
  template:
    metadata:
      labels:
        app.kubernetes.io/name: parlor-postgres
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        # The image's `postgres` user.
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: postgres
          image: docker.io/library/postgres:15-bookworm
          env:
            - name: POSTGRES_USER
              value: parlor
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: { name: parlor-database, key: password }
            # PostgreSQL must own its folder, and root owns the top of a volume.
            - name: PGDATA
              value: /var/lib/postgresql/data/parlor
          ports:
            - name: postgres
              containerPort: 5432
          readinessProbe:
            exec:
              command: [pg_isready, --host=127.0.0.1, --username=parlor]
            periodSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: run, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: run, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: parlor-postgres
spec:
  selector:
    app.kubernetes.io/name: parlor-postgres
  ports:
    - { name: postgres, port: 5432, targetPort: postgres }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: parlor-postgres
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: parlor-postgres
  ingress:
    - ports:
        - port: postgres
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: parlor
