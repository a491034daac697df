{{- $api := deepCopy .Values.api -}}
{{- if or $api.adminToken $api.tokens -}}
{{- $env := dict -}}
{{- with $api.adminToken }}{{ $_ := set $env "WINDDOWN_API_TOKEN" . }}{{ end -}}
{{- range $api.tokens }}{{ include "winddown.secretAsVariable" (list $env . "token") }}{{ end -}}
{{- $bodyLimit := printf "--body-limit=%d" (int $api.bodyLimitMiB) -}}

{{ include "winddown.workload" (dict
  "root" .
  "component" "api"
  "args" (list "serve" "--tokens=/etc/winddown/tokens.yaml" $bodyLimit "--port=8080" "--host=0.0.0.0")
  "port" (dict "name" "http" "number" 8080)
  "config" (dict "tokens.yaml" (dict "tokens" ($api.tokens | default list)))
  "env" $env) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "winddown.metadata" (list . "api") | nindent 2 }}
spec:
  selector:
    {{- include "winddown.selector" (list . "api") | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
{{- end }}
