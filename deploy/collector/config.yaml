receivers:
  otlp:
    protocols:
      grpc: {endpoint: "0.0.0.0:4317"}
      http: {endpoint: "0.0.0.0:4318"}

processors:
  memory_limiter: {check_interval: 1s, limit_mib: 256}
  batch:

exporters:
  # One line in the collector's log for each span. Put your tracing backend's exporter here.
  debug: {verbosity: normal}
  nop:

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter, batch]
      exporters: [debug]
    # Accepted and dropped: Prometheus scrapes the same metrics, and would count them twice.
    metrics:
      receivers: [otlp]
      exporters: [nop]
