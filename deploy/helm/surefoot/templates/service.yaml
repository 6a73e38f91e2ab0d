# Any replica takes any batch, so there is no session affinity.
apiVersion: v1
kind: Service
metadata:
  {{- include "surefoot.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "surefoot.selector" . | nindent 4 }}
  ports:
    # Not named grpc, which a service mesh would take to rule out gRPC-Web over HTTP/1.1, and TLS.
    - {name: api, port: {{ .Values.service.port }}, targetPort: grpc}
