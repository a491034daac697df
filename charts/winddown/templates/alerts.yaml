{{- if .Values.alerts.enabled -}}
{{- $metadata := include "winddown.metadata" (list . "alerts") | fromYaml -}}
{{- $_ := set $metadata "labels" (merge (deepCopy (.Values.alerts.labels | default dict)) $metadata.labels) -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{ toJson $metadata }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
---
# The API is left out, as its metrics need a token.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{ toJson $metadata }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: winddown
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  podMetricsEndpoints:
    - port: metrics
{{- end }}
