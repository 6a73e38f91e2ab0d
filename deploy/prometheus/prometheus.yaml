global:
  scrape_interval: 15s
  evaluation_interval: 15s

# Compose mounts helm/surefoot/alerts.yaml beside this file.
rule_files: [alerts.yaml]

scrape_configs:
  - job_name: surefoot # the rules select by this name
    static_configs:
      - targets: ["surefoot:50052"]
