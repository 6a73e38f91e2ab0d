apiVersion: 1
datasources:
  - name: Surefoot metrics
    uid: surefoot-metrics
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 15s # the scrape interval, from which $__rate_interval follows

  - name: Surefoot database
    uid: surefoot-database
    type: grafana-postgresql-datasource
    access: proxy
    url: postgres:5432
    user: grafana
    jsonData:
      database: surefoot
      sslmode: disable
      postgresVersion: 1500
      maxOpenConns: 4 # within the role's limit of 8
      timeInterval: 1m # statistics are kept by the minute
    secureJsonData:
      password: $GRAFANA_DB_PASSWORD
