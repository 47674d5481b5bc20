apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: parlor
resources:
  - namespace.yaml
  - engine.yaml
  - service.yaml
configMapGenerator:
  # The ConfigMap's name ends in a hash of its content, so changing a setting restarts the pods.
  - name: parlor-settings
    literals:
      - PARLOR_LISTEN=0.0.0.0:50051
      - PARLOR_OPS_LISTEN=0.0.0.0:9090
      - PARLOR_API_KEYS=/etc/parlor/keys/keys.txt
      - PARLOR_LOG_FORMAT=json
      - PARLOR_DRAIN_TIMEOUT=10s
      # A Service balances connections, so a new pod gets load only as clients connect again.
      - PARLOR_MAX_CONNECTION_AGE=5m
      # The default limits suit a whole machine. These are lowered to fit the pod's resources.
      - PARLOR_THREADS=1
      - PARLOR_BOT_THREADS=1
      - PARLOR_IDLE_SESSIONS=20000
      - PARLOR_MAX_CONNECTIONS=5000
      - PARLOR_MAX_WATCHERS=20000
      - PARLOR_MAX_UNSENT_BYTES=64MiB
      # Plugins' workers count against the pod's memory limit, on top of the engine's request.
      - PARLOR_PLUGIN_TOTAL_MEMORY=384MiB
