# Sets every value away from its default, for scripts/check-deploy.
image: {repository: registry.example.com/surefoot, tag: "2", pullPolicy: Always, pullSecrets: [pull]}
database: {secretName: postgres-app, key: uri}
adminToken: {secretName: operators, key: surefoot}
tls:
  secretName: server-tls
  peerCaKey: issuer.crt
  peerName: surefoot.example.com
  clientCa: {secretName: callers, key: bundle.pem}
retention: {statistics: 90, incidents: 365}
limits: {streams: 2000, batchRate: 1000000}
logFormat: text
otlp: {endpoint: "http://collector:4317", protocol: grpc, traceRatio: 0.5}
ipv6: true
service: {type: LoadBalancer, port: 443, annotations: {example.com/internal: "true"}}
resources:
  requests: {cpu: "4", memory: 2Gi}
replicas: 3
autoscaling: {enabled: false}
disruptionBudget: {maxUnavailable: 25%}
preStopSeconds: 20
serviceMonitor: {enabled: true, interval: 30s, labels: {release: monitoring}}
prometheusRule: {enabled: true, labels: {release: monitoring}}
extraEnv: [{name: RUST_LOG, value: debug}]
extraVolumes: [{name: postgres-ca, secret: {secretName: postgres-ca}}]
extraVolumeMounts: [{name: postgres-ca, mountPath: /etc/postgres-ca, readOnly: true}]
podAnnotations: {example.com/team: anti-cheat}
podLabels: {tier: backend}
nodeSelector: {pool: services}
tolerations: [{key: services, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: spot, operator: DoesNotExist}]}]
priorityClassName: services
