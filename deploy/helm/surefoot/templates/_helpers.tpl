{{/* At most 55 characters, which leaves room for "-metrics" in a Service's 63. */}}
{{- define "surefoot.name" -}}
{{- $name := contains "surefoot" .Release.Name | ternary .Release.Name (printf "%s-surefoot" .Release.Name) -}}
{{- $name | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "surefoot.host" -}}
{{ include "surefoot.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "surefoot.peerName" -}}
{{ .Values.tls.peerName | default (include "surefoot.host" .) }}
{{- end }}

{{- define "surefoot.selector" -}}
app.kubernetes.io/name: surefoot
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "surefoot.labels" -}}
{{ include "surefoot.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* It ends with the labels, so that more can follow. */}}
{{- define "surefoot.metadata" -}}
name: {{ include "surefoot.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "surefoot.labels" . | nindent 2 }}
{{- end }}
