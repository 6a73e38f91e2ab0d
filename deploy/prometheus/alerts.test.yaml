# Most tests have two fleets: the namespace `ill` is just past an alert's limit, and `well` is just
# short of it. `firing` lists every alert that fires, so a test also fails if any other does.
rule_files: [../helm/surefoot/alerts.yaml]

tests:
  - name: every replica is down
    interval: 1m
    input_series:
      - {series: 'up{job="surefoot", namespace="ill", instance="a"}', values: 0x10}
      - {series: 'up{job="surefoot", namespace="ill", instance="b"}', values: 0x10}
      - {series: 'up{job="surefoot", namespace="well", instance="a"}', values: 1 0 0 1x7}
    promql_expr_test:
      - {eval_time: 1m, expr: &firing 'count by (alertname, namespace) (ALERTS{alertstate="firing"})'}
      - eval_time: 10m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootDown", namespace="ill"}', value: 1}]

  - name: no replica is left to scrape
    interval: 1m
    input_series:
      - {series: 'up{job="surefoot"}', values: 1x4 stale}
      - {series: 'up{job="another"}', values: 1x10}
    promql_expr_test:
      - {eval_time: 6m, expr: *firing}
      - {eval_time: 7m, expr: *firing, exp_samples: [{labels: '{alertname="SurefootDown"}', value: 1}]}

  - name: one replica is down
    interval: 1m
    input_series:
      - &up {series: 'up{job="surefoot", namespace="ill", instance="a"}', values: 1x60}
      - {series: 'up{job="surefoot", namespace="ill", instance="b"}', values: 0x10}
      - {series: 'up{job="surefoot", namespace="well", instance="a"}', values: 1x10}
    promql_expr_test:
      - {eval_time: 4m, expr: *firing}
      - eval_time: 5m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootReplicaDown", namespace="ill"}', value: 1}]

  - name: the database is away for longer than a restart
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_database_up{job="surefoot", namespace="ill", instance="a"}', values: 0x5}
      - {series: 'surefoot_database_up{job="surefoot", namespace="ill", instance="b"}', values: 1x5}
      - {series: 'surefoot_database_up{job="surefoot", namespace="well"}', values: 1 0 0 1}
    promql_expr_test:
      - {eval_time: 1m, expr: *firing}
      - eval_time: 2m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootDatabaseAway", namespace="ill"}', value: 1}]

  - name: writes fall behind or stick, which an idle replica's do not
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_batches_total{job="surefoot", namespace="ill", outcome="judged"}', values: 0+600x20}
      - {series: 'surefoot_undurable_batches{job="surefoot", namespace="ill"}', values: 0x4 310x15}
      - {series: 'surefoot_batches_total{job="surefoot", namespace="stuck", outcome="judged"}', values: 600x20}
      - {series: 'surefoot_undurable_batches{job="surefoot", namespace="stuck"}', values: 0x4 1x15}
      - {series: 'surefoot_batches_total{job="surefoot", namespace="well", outcome="judged"}', values: 0+600x20}
      - {series: 'surefoot_undurable_batches{job="surefoot", namespace="well"}', values: 0x4 290x15}
      - {series: 'surefoot_batches_total{job="surefoot", namespace="idle", outcome="judged"}', values: 600x20}
      - {series: 'surefoot_undurable_batches{job="surefoot", namespace="idle"}', values: 0x20}
    promql_expr_test:
      - {eval_time: 9m, expr: *firing}
      - eval_time: 10m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SurefootWritesBehind", namespace="ill"}', value: 1}
          - {labels: '{alertname="SurefootWritesBehind", namespace="stuck"}', value: 1}

  - name: verdicts are slow
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_replay_seconds_bucket{job="surefoot", namespace="ill", le="0.1024"}', values: 0+989x20}
      - {series: 'surefoot_replay_seconds_bucket{job="surefoot", namespace="ill", le="0.4096"}', values: 0+1000x20}
      - {series: 'surefoot_replay_seconds_bucket{job="surefoot", namespace="ill", le="+Inf"}', values: 0+1000x20}
      - {series: 'surefoot_replay_seconds_bucket{job="surefoot", namespace="well", le="0.1024"}', values: 0+991x20}
      - {series: 'surefoot_replay_seconds_bucket{job="surefoot", namespace="well", le="0.4096"}', values: 0+1000x20}
      - {series: 'surefoot_replay_seconds_bucket{job="surefoot", namespace="well", le="+Inf"}', values: 0+1000x20}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing}
      - eval_time: 20m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootSlowVerdicts", namespace="ill"}', value: 1}]

  - name: batches are refused
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_batches_total{job="surefoot", namespace="ill", outcome="judged"}', values: 0+94x20}
      - {series: 'surefoot_batches_total{job="surefoot", namespace="ill", outcome="refused"}', values: 0+6x20}
      - {series: 'surefoot_batches_total{job="surefoot", namespace="well", outcome="judged"}', values: 0+96x20}
      - {series: 'surefoot_batches_total{job="surefoot", namespace="well", outcome="refused"}', values: 0+4x20}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing}
      - eval_time: 20m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootBatchesRefused", namespace="ill"}', value: 1}]

  - name: callers have no token or the wrong one
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_refusals_total{job="surefoot", namespace="ill", reason="unauthenticated"}', values: 0+31x20}
      - {series: 'surefoot_refusals_total{job="surefoot", namespace="ill", reason="forbidden"}', values: 0+31x20}
      - {series: 'surefoot_refusals_total{job="surefoot", namespace="well", reason="forbidden"}', values: 0+29x20}
      - {series: 'surefoot_refusals_total{job="surefoot", namespace="well", reason="sequence"}', values: 0+99x20}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing}
      - eval_time: 20m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootCallersRejected", namespace="ill"}', value: 2}]

  - name: forwarding fails
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_forwarded_batches_total{job="surefoot", namespace="ill", outcome="answered"}', values: 0+94x20}
      - {series: 'surefoot_forwarded_batches_total{job="surefoot", namespace="ill", outcome="failed"}', values: 0+6x20}
      - {series: 'surefoot_forwarded_batches_total{job="surefoot", namespace="well", outcome="answered"}', values: 0+96x20}
      - {series: 'surefoot_forwarded_batches_total{job="surefoot", namespace="well", outcome="failed"}', values: 0+4x20}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing}
      - eval_time: 20m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootForwardingFails", namespace="ill"}', value: 1}]

  - name: one internal error fires for a while, and a restart does not
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_failed_matches_total{job="surefoot", namespace="match"}', values: 0x4 1x20}
      - {series: 'surefoot_refusals_total{job="surefoot", namespace="call", reason="fault"}', values: 0x4 1x20}
      - {series: 'surefoot_failed_matches_total{job="surefoot", namespace="well"}', values: 3x4 0x20}
    promql_expr_test:
      - eval_time: 5m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SurefootInternalError", namespace="match"}', value: 1}
          - {labels: '{alertname="SurefootInternalError", namespace="call"}', value: 1}
      - {eval_time: 21m, expr: *firing}

  - name: webhooks wait, in a backlog that every replica reports
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_webhook_backlog{job="surefoot", namespace="ill"}', values: 101x20}
      - {series: 'surefoot_webhook_backlog{job="surefoot", namespace="well", instance="a"}', values: 100x20}
      - {series: 'surefoot_webhook_backlog{job="surefoot", namespace="well", instance="b"}', values: 100x20}
    promql_expr_test:
      - {eval_time: 14m, expr: *firing}
      - eval_time: 15m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootWebhooksBehind", namespace="ill"}', value: 1}]

  - name: a webhook is dropped, and not only retried
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_webhook_deliveries_total{job="surefoot", namespace="ill", outcome="dropped"}', values: 0x4 1x20}
      - {series: 'surefoot_webhook_deliveries_total{job="surefoot", namespace="well", outcome="retried"}', values: 0+9x25}
    promql_expr_test:
      - eval_time: 5m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootWebhooksDropped", namespace="ill"}', value: 1}]
      - {eval_time: 21m, expr: *firing}

  - name: a recording stops
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_recording_failures_total{job="surefoot", namespace="ill"}', values: 0x4 1x20}
      - {series: 'surefoot_recording_failures_total{job="surefoot", namespace="well"}', values: 7x25}
    promql_expr_test:
      - eval_time: 5m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootRecordingFails", namespace="ill"}', value: 1}]
      - {eval_time: 21m, expr: *firing}

  - name: a fault stays suspected, and fires once for all replicas
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_suspected_faults{job="surefoot", namespace="ill", instance="a"}', values: 1x30}
      - {series: 'surefoot_suspected_faults{job="surefoot", namespace="ill", instance="b"}', values: 1x30}
      - {series: 'surefoot_suspected_faults{job="surefoot", namespace="well"}', values: 1x20 0x10}
    promql_expr_test:
      - {eval_time: 29m, expr: *firing}
      - eval_time: 30m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootSuspectedFault", namespace="ill"}', value: 1}]

  - name: many moves are violations, and not only one cheater's in a playtest
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_moves_total{job="surefoot", namespace="ill", verdict="clean"}', values: 0+188000x25}
      - {series: 'surefoot_moves_total{job="surefoot", namespace="ill", verdict="violation"}', values: 0+12000x25}
      - {series: 'surefoot_moves_total{job="surefoot", namespace="well", verdict="clean"}', values: 0+192000x25}
      - {series: 'surefoot_moves_total{job="surefoot", namespace="well", verdict="violation"}', values: 0+8000x25}
      - {series: 'surefoot_moves_total{job="surefoot", namespace="playtest", verdict="violation"}', values: 0+3600x25}
    promql_expr_test:
      - {eval_time: 15m, expr: *firing}
      - eval_time: 25m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootManyViolations", namespace="ill"}', value: 1}]

  - name: many moves are unverified
    interval: 1m
    input_series:
      - *up
      - {series: 'surefoot_moves_total{job="surefoot", namespace="ill", verdict="clean"}', values: 0+148000x25}
      - {series: 'surefoot_moves_total{job="surefoot", namespace="ill", verdict="unverified"}', values: 0+52000x25}
      - {series: 'surefoot_moves_total{job="surefoot", namespace="well", verdict="clean"}', values: 0+152000x25}
      - {series: 'surefoot_moves_total{job="surefoot", namespace="well", verdict="unverified"}', values: 0+48000x25}
      - {series: 'surefoot_moves_total{job="surefoot", namespace="playtest", verdict="unverified"}', values: 0+3600x25}
    promql_expr_test:
      - {eval_time: 15m, expr: *firing}
      - eval_time: 25m
        expr: *firing
        exp_samples: [{labels: '{alertname="SurefootManyUnverified", namespace="ill"}', value: 1}]
