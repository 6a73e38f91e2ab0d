apiVersion: 1
providers:
  - name: Surefoot
    folder: Surefoot
    type: file
    options: {path: /etc/grafana/dashboards}
