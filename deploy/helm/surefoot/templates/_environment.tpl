{{- define "surefoot.environment" -}}
{{- $everyAddress := .Values.ipv6 | ternary "[::]" "0.0.0.0" -}}
- name: POD_IP
  valueFrom:
    fieldRef: {fieldPath: status.podIP}
- name: DATABASE_URL
  valueFrom:
    secretKeyRef: {name: {{ quote .Values.database.secretName }}, key: {{ quote .Values.database.key }}}
- {name: SUREFOOT_LISTEN, value: "{{ $everyAddress }}:50051"}
- {name: SUREFOOT_OPS_LISTEN, value: "{{ $everyAddress }}:50052"}
- {name: SUREFOOT_ADVERTISE, value: "[$(POD_IP)]:50051"}
- {name: SUREFOOT_DATA_DIR, value: /var/lib/surefoot}
- {name: SUREFOOT_ADMIN_TOKEN_FILE, value: "/etc/surefoot/admin/{{ .Values.adminToken.key }}"}
- {name: SUREFOOT_LOG_FORMAT, value: {{ .Values.logFormat }}}

{{- if .Values.tls.secretName }}
- {name: SUREFOOT_TLS_CERT, value: /etc/surefoot/tls/tls.crt}
- {name: SUREFOOT_TLS_KEY, value: /etc/surefoot/tls/tls.key}
- {name: SUREFOOT_TLS_PEER_NAME, value: {{ include "surefoot.peerName" . | quote }}}
{{- with .Values.tls.peerCaKey }}
- {name: SUREFOOT_TLS_PEER_CA, value: "/etc/surefoot/tls/{{ . }}"}
{{- end }}
{{- if .Values.tls.clientCa.secretName }}
- {name: SUREFOOT_TLS_CLIENT_CA, value: "/etc/surefoot/client-ca/{{ .Values.tls.clientCa.key }}"}
{{- end }}
{{- else if .Values.tls.clientCa.secretName }}
{{- fail "tls.clientCa needs tls.secretName" }}
{{- end }}

{{- /* Without int64, Helm prints a million as 1e+06. */}}
{{- with .Values.retention.statistics }}
- {name: SUREFOOT_KEEP_STATISTICS, value: "{{ int64 . }}"}
{{- end }}
{{- with .Values.retention.incidents }}
- {name: SUREFOOT_KEEP_INCIDENTS, value: "{{ int64 . }}"}
{{- end }}
{{- with .Values.limits.streams }}
- {name: SUREFOOT_MAX_STREAMS, value: "{{ int64 . }}"}
{{- end }}
{{- with .Values.limits.batchRate }}
- {name: SUREFOOT_MAX_BATCH_RATE, value: "{{ int64 . }}"}
{{- end }}

{{- if .Values.otlp.endpoint }}
- {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ quote .Values.otlp.endpoint }}}
- {name: OTEL_EXPORTER_OTLP_PROTOCOL, value: {{ .Values.otlp.protocol }}}
- {name: OTEL_TRACES_SAMPLER, value: parentbased_traceidratio}
- {name: OTEL_TRACES_SAMPLER_ARG, value: {{ quote .Values.otlp.traceRatio }}}
{{- end }}

{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}
