image:
  # No image is published. Build deploy/Dockerfile, and push it to a registry of yours.
  repository: surefoot
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# The chart makes no secrets. These must exist in the release's namespace.
database: # postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full
  secretName: surefoot-database
  key: url
adminToken: # 32 or more random ASCII characters
  secretName: surefoot-admin
  key: token

tls:
  # A secret with tls.crt and tls.key, which turns TLS on. Renewals need no restart.
  secretName: ""
  # Replicas forward batches to each other. They verify each other by the CA under this key of the
  # same secret, or by the system's roots if it is empty...
  peerCaKey: ca.crt
  # ...and by this name in the certificate. Empty means SERVICE.NAMESPACE.svc.
  peerName: ""
  # The CA of callers' certificates, which turns mutual TLS on. The replicas' own certificate must
  # then be valid for client authentication under it too.
  clientCa:
    secretName: ""
    key: ca.crt

# Days. Left out, data is kept for ever.
retention: {}
  # statistics: 90
  # incidents: 365

# Left out, the service's own defaults apply.
limits: {}
  # streams: SUREFOOT_MAX_STREAMS
  # batchRate: SUREFOOT_MAX_BATCH_RATE

logFormat: json

otlp:
  # Turns on traces and metrics over OTLP, as in http://collector:4318.
  endpoint: ""
  protocol: http/protobuf
  # The share of traces that are kept. Every batch is a span.
  traceRatio: 0.001

# Listens on IPv6 as well, which a cluster with IPv6 pod addresses needs.
ipv6: false

service:
  type: ClusterIP
  port: 50051
  annotations: {}

# A core judges about 1,500 players. Memory is 128 KiB a player plus the levels, of which a huge one
# peaks at 900 MiB. There is no CPU limit, because throttling delays verdicts.
resources:
  requests: {cpu: "1", memory: 1Gi}
  limits: {memory: 2Gi}

# Used only without autoscaling.
replicas: 2
autoscaling:
  enabled: true
  minReplicas: 2
  # Each opens up to 16 connections, and Postgres allows 100 by default. A rollout adds one replica.
  maxReplicas: 4
  cpuPercent: 70

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Seconds between leaving the Service and SIGTERM, in which proxies stop sending new calls.
preStopSeconds: 5

# Both need the Prometheus Operator, and the labels by which your Prometheus selects them.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
