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
            summary: The store is failing or nearly full, or an engine lacks a game's rules.

        # A series first appears with the value 1, which increase() alone would not count.
        - alert: ParlorFaults
          expr: |
            sum(
              increase(parlor_calls_total{code="INTERNAL"}[10m]) > 0
              or parlor_calls_total{code="INTERNAL"} unless parlor_calls_total offset 10m
            )
          labels: { severity: warning }
          annotations:
            summary: A game or the engine has a bug. The log names the session.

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

        - alert: ParlorDamagedData
          expr: sum(increase(parlor_damaged_reads_total[1h])) > 0
          labels: { severity: critical }
          annotations:
            summary: Stored data is damaged. The log names the session; run parlor-engine store check.

        - alert: ParlorTimersFailing
          expr: sum(increase(parlor_timer_failures_total[2m])) > 0
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: Timers cannot run, so flags fall late. The log has the cause.

        # A jump that is found at start-up is counted before the first scrape.
        - alert: ParlorClockJumped
          expr: |
            sum by (direction) (
              increase(parlor_clock_jumps_total[1h]) > 0
              or parlor_clock_jumps_total unless parlor_clock_jumps_total offset 1h
            )
          labels: { severity: warning }
          annotations:
            summary: The system clock of the store's machine has jumped. Check that it is right now.

        - alert: ParlorLimitReached
          expr: sum(rate(parlor_calls_total{code="RESOURCE_EXHAUSTED"}[5m])) > 0.1
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: Callers keep reaching a limit or a quota. Each refusal names its setting.

        - alert: ParlorWorkersEvicted
          expr: sum by (game) (increase(parlor_workers_evicted_total[15m])) > 10
          labels: { severity: warning }
          annotations:
            summary: A game leaks memory, or plugin_total_memory is too small for it.
