{{- if .Values.serviceMonitor.enabled }}
# Metrics need no token, so they have a Service of their own, which no load balancer exposes. Its
# name becomes their `job`.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "surefoot.name" . }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "surefoot.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector:
    {{- include "surefoot.selector" . | nindent 4 }}
  ports:
    - {name: ops, port: 50052, targetPort: ops}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "surefoot.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "surefoot.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - {port: ops, path: /metrics, interval: {{ .Values.serviceMonitor.interval }}}
{{- end }}
