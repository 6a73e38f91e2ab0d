{{- if .Values.prometheusRule.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
{{- fail "prometheusRule needs serviceMonitor, whose job its rules select" }}
{{- end }}
{{- $thisRelease := printf `job="%s-metrics", namespace="%s"` (include "surefoot.name" .) .Release.Namespace }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "surefoot.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "alerts.yaml" | replace `job="surefoot"` $thisRelease | trim | nindent 2 }}
{{- end }}
