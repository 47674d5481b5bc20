apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: parlor
  namespace: parlor
spec:
  groups:
    - name: parlor
      rules:
        - alert: ParlorDown
          expr: absent(up{job="parlor"} == 1)
          for: 2m
          labels: { severity: critical }
          annotations:
            summary: No engine is running.

        # This needs its own alert. Without the store no pod is ready, so calls stop arriving and
        # the error rate shows nothing.
        - alert: ParlorStoreDown
          expr: max(parlor_store_up) == 0
          for: 1m
          labels: { severity: critical }
          annotations:
            summary: No engine can reach the store.

        # Streams are left out, since max_connection_age ends them with UNAVAILABLE.
        - alert: ParlorUnavailable
          expr: |
            sum(rate(parlor_calls_total{code="UNAVAILABLE", method!~"Watch.*|Play"}[5m]))
              / sum(rate(parlor_calls_total{method!~"Watch.*|Play"}[5m])) > 0.01
          for: 10m
          labels: { severity: critical }
          annotations:
            summary: The store is failing, or an engine lacks a game's rules.

        # A series first appears with the value 1, which increase() alone would not count.
        - alert: ParlorFaults
          expr: |
            sum(
              increase(parlor_calls_total{code="INTERNAL"}[10m]) > 0
              or parlor_calls_total{code="INTERNAL"} unless parlor_calls_total offset 10m
            )
          labels: { severity: warning }
          annotations:
            summary: A game or the stored data is at fault. The log names the session.

        - alert: ParlorSlowCommits
          expr: histogram_quantile(0.99, sum by (le) (rate(parlor_commit_seconds_bucket[5m]))) > 0.25
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: The store takes over 250 ms for one commit in a hundred.

        - alert: ParlorReloadFailing
          expr: max by (files) (parlor_reload_failing) == 1
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: A revoked key may still work, or a certificate may run out.
