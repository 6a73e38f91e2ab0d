apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "surefoot.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "surefoot.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "surefoot.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      # The pause, up to 27 s of draining, and a margin.
      terminationGracePeriodSeconds: {{ add .Values.preStopSeconds 35 }}
      automountServiceAccountToken: false
      # They would put SUREFOOT_* variables of Kubernetes' own among the service's settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: surefoot
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            {{- include "surefoot.environment" . | nindent 12 }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: ops, containerPort: 50052}
          # Five minutes, for migrations.
          startupProbe:
            httpGet: {port: ops, path: /healthz}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {port: ops, path: /healthz}
            periodSeconds: 10
            timeoutSeconds: 5
          # Open matches still get verdicts while Postgres is away, so replicas stay in the Service.
          readinessProbe:
            httpGet: {port: ops, path: "/readyz?exclude=database"}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            preStop:
              sleep: {seconds: {{ .Values.preStopSeconds }}}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          # Secrets are whole directories, because a subPath would not see a renewal.
          volumeMounts:
            - {name: data, mountPath: /var/lib/surefoot}
            - {name: admin, mountPath: /etc/surefoot/admin, readOnly: true}
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /etc/surefoot/tls, readOnly: true}
            {{- end }}
            {{- if .Values.tls.clientCa.secretName }}
            - {name: client-ca, mountPath: /etc/surefoot/client-ca, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - {name: data, emptyDir: {}}
        - name: admin
          secret:
            secretName: {{ quote .Values.adminToken.secretName }}
            items: [{key: {{ quote .Values.adminToken.key }}, path: {{ quote .Values.adminToken.key }}}]
        {{- with .Values.tls.secretName }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with .Values.tls.clientCa }}
        {{- if .secretName }}
        # Only the certificate, since a CA's secret may hold its private key too.
        - name: client-ca
          secret:
            secretName: {{ quote .secretName }}
            items: [{key: {{ quote .key }}, path: {{ quote .key }}}]
        {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "surefoot.selector" . | nindent 14 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
