# For `promtool test rules`. Each case lists the alerts that are firing after 20 minutes.
rule_files: [rules.yaml]
tests:
  - name: aged streams and an old fault raise nothing
    interval: 1m
    input_series:
      - { series: 'up{job="parlor"}', values: 1+0x20 }
      - { series: parlor_store_up, values: 1+0x20 }
      - { series: 'parlor_calls_total{method="SubmitMove",code="OK"}', values: 0+100x20 }
      - { series: 'parlor_calls_total{method="SubmitMove",code="INTERNAL"}', values: 1+0x20 }
      - { series: 'parlor_calls_total{method="WatchSession",code="UNAVAILABLE"}', values: 0+50x20 }
      - { series: 'parlor_commit_seconds_bucket{le="0.1"}', values: 0+100x20 }
      - { series: 'parlor_commit_seconds_bucket{le="+Inf"}', values: 0+100x20 }
      - { series: 'parlor_reload_failing{files="tls"}', values: 0+0x20 }
      - { series: parlor_damaged_reads_total, values: 0+0x20 }
      - { series: parlor_timer_failures_total, values: 0+0x17 30+0x3 }
      - { series: 'parlor_calls_total{method="SubmitMove",code="RESOURCE_EXHAUSTED"}', values: 0+1x20 }
      - { series: 'parlor_workers_evicted_total{game="go"}', values: 0+0x10 2+0x10 }
    promql_expr_test:
      - expr: ALERTS
        eval_time: 20m
        exp_samples: []

  - name: each trouble raises its alert, even a first fault
    interval: 1m
    input_series:
      - { series: 'up{job="parlor"}', values: 0+0x20 }
      - { series: parlor_store_up, values: 0+0x20 }
      - { series: 'parlor_calls_total{method="SubmitMove",code="OK"}', values: 0+100x20 }
      - { series: 'parlor_calls_total{method="SubmitMove",code="INTERNAL"}', values: _x15 1+0x5 }
      - { series: 'parlor_calls_total{method="SubmitMove",code="UNAVAILABLE"}', values: 0+5x20 }
      - { series: 'parlor_commit_seconds_bucket{le="0.1"}', values: 0+50x20 }
      - { series: 'parlor_commit_seconds_bucket{le="1"}', values: 0+100x20 }
      - { series: 'parlor_commit_seconds_bucket{le="+Inf"}', values: 0+100x20 }
      - { series: 'parlor_reload_failing{files="tls"}', values: 1+0x20 }
      - { series: parlor_damaged_reads_total, values: 0+0x15 1+0x5 }
      - { series: parlor_timer_failures_total, values: 0+600x20 }
      - { series: 'parlor_clock_jumps_total{direction="back"}', values: 1+0x20 }
      - { series: 'parlor_calls_total{method="Play",code="RESOURCE_EXHAUSTED"}', values: 0+60x20 }
      - { series: 'parlor_workers_evicted_total{game="go"}', values: 0+2x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="ParlorDown"}', value: 1 }
          - { labels: '{alertname="ParlorFaults"}', value: 1 }
          - { labels: '{alertname="ParlorReloadFailing"}', value: 1 }
          - { labels: '{alertname="ParlorSlowCommits"}', value: 1 }
          - { labels: '{alertname="ParlorStoreDown"}', value: 1 }
          - { labels: '{alertname="ParlorUnavailable"}', value: 1 }
          - { labels: '{alertname="ParlorClockJumped"}', value: 1 }
          - { labels: '{alertname="ParlorDamagedData"}', value: 1 }
          - { labels: '{alertname="ParlorLimitReached"}', value: 1 }
          - { labels: '{alertname="ParlorTimersFailing"}', value: 1 }
          - { labels: '{alertname="ParlorWorkersEvicted"}', value: 1 }
