# docs/monitoring.md says what to do about each. Compose uses this file as it is. The chart narrows
# the job's matcher to its own release, so every selector must have that matcher, spelt the same.
groups:
  - name: surefoot-service
    rules:
      - alert: SurefootDown
        expr: max by (job, namespace) (up{job="surefoot"}) == 0 or absent(up{job="surefoot"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of Surefoot answers, so no moves are being judged.

      - alert: SurefootReplicaDown
        expr: up{job="surefoot"} == 0 and on (job, namespace) up{job="surefoot"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The replica at {{ $labels.instance }} does not answer, though others do.

      - alert: SurefootDatabaseAway
        expr: count by (job, namespace) (surefoot_database_up{job="surefoot"} == 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Postgres is out of reach for {{ $value }} of the replicas, which start no matches.

      # The quotient is in seconds of traffic. Matches commit every 10 s.
      - alert: SurefootWritesBehind
        expr: |
          surefoot_undurable_batches{job="surefoot"}
            / ignoring (outcome) rate(surefoot_batches_total{job="surefoot", outcome="judged"}[5m])
            > 30
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 30 s of batches at {{ $labels.instance }} are judged but not in Postgres.

      # The limit is a bucket's bound, so it does not depend on interpolation.
      - alert: SurefootSlowVerdicts
        expr: |
          histogram_quantile(0.99, rate(surefoot_replay_seconds_bucket{job="surefoot"}[5m])) > 0.1024
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of batches at {{ $labels.instance }} take more than 0.1 s to judge.

      - alert: SurefootBatchesRefused
        expr: |
          sum by (job, namespace) (rate(surefoot_batches_total{job="surefoot", outcome="refused"}[5m]))
            / sum by (job, namespace) (rate(surefoot_batches_total{job="surefoot"}[5m]))
            > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Surefoot refuses {{ $value | humanizePercentage }} of batches.

      # One game server that retries every second is enough.
      - alert: SurefootCallersRejected
        expr: |
          sum by (job, namespace, reason) (
            rate(surefoot_refusals_total{job="surefoot", reason=~"unauthenticated|forbidden"}[5m])
          ) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Surefoot refuses {{ $value | humanize }} calls a second as {{ $labels.reason }}.

      - alert: SurefootForwardingFails
        expr: |
          sum by (job, namespace) (rate(surefoot_forwarded_batches_total{job="surefoot", outcome="failed"}[5m]))
            / sum by (job, namespace) (rate(surefoot_forwarded_batches_total{job="surefoot"}[5m]))
            > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Replicas fail to forward {{ $value | humanizePercentage }} of batches to each other.

      - alert: SurefootInternalError
        expr: |
          sum by (job, namespace) (increase(surefoot_failed_matches_total{job="surefoot"}[15m])) > 0
            or sum by (job, namespace) (increase(surefoot_refusals_total{job="surefoot", reason="fault"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A bug in Surefoot has ended a match or failed a call.

      - alert: SurefootWebhooksBehind
        expr: max by (job, namespace) (surefoot_webhook_backlog{job="surefoot"}) > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: There are {{ $value }} webhook deliveries waiting.

      - alert: SurefootWebhooksDropped
        expr: |
          sum by (job, namespace) (
            increase(surefoot_webhook_deliveries_total{job="surefoot", outcome="dropped"}[15m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: Surefoot has given up on a webhook delivery.

      - alert: SurefootRecordingFails
        expr: increase(surefoot_recording_failures_total{job="surefoot"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A recording at {{ $labels.instance }} stopped before its match did.

  - name: surefoot-verdicts
    rules:
      - alert: SurefootSuspectedFault
        expr: max by (job, namespace) (surefoot_suspected_faults{job="surefoot"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Faults in levels or profiles hold incidents back, and await a decision: {{ $value }}."

      # Both shares need 3,000 moves a second, or 50 players, so that a few cannot raise them.
      - alert: SurefootManyViolations
        expr: |
          sum by (job, namespace) (rate(surefoot_moves_total{job="surefoot", verdict="violation"}[5m]))
            / (sum by (job, namespace) (rate(surefoot_moves_total{job="surefoot"}[5m])) > 3000)
            > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Violations are {{ $value | humanizePercentage }} of moves. Suspect the build first.

      - alert: SurefootManyUnverified
        expr: |
          sum by (job, namespace) (rate(surefoot_moves_total{job="surefoot", verdict="unverified"}[5m]))
            / (sum by (job, namespace) (rate(surefoot_moves_total{job="surefoot"}[5m])) > 3000)
            > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Surefoot cannot verify {{ $value | humanizePercentage }} of moves.
