{{- $values := deepCopy .Values -}}
{{- $env := dict -}}
{{- $secretFiles := dict -}}
{{- $config := $values.profiles | default dict -}}
{{- $files := dict "worker.yaml" $config -}}

{{- range $config.clusters -}}
  {{- include "winddown.secretAsFile" (list $secretFiles . "kubeconfig") -}}
{{- end -}}
{{- range $cloud := $config.clouds -}}
  {{- range $name, $_ := $cloud.env }}{{ include "winddown.secretAsVariable" (list $env $cloud.env $name) }}{{ end -}}
  {{- range $name, $_ := $cloud.files }}{{ include "winddown.secretAsFile" (list $secretFiles $cloud.files $name) }}{{ end -}}
{{- end -}}

{{- range $at, $integration := $values.integrations -}}
  {{- $file := printf "integration-%d.yaml" $at -}}
  {{- $_ := set $files $file $integration -}}
  {{- $_ := set $config "integrations" (append ($config.integrations | default list) $file) -}}
{{- end -}}

{{- with $values.notifications.baseUrl }}{{ $_ := set $config "baseUrl" . }}{{ end -}}
{{- with $values.notifications.receivers -}}
  {{- range . -}}
    {{- include "winddown.secretAsVariable" (list $env . "url") -}}
    {{- include "winddown.secretAsVariable" (list $env . "secret") -}}
  {{- end -}}
  {{- $_ := set $config "notify" . -}}
{{- end -}}

{{- with $values.undo -}}
  {{- $undo := pick . "key" "bucket" -}}
  {{- if eq (empty .claimName) (empty .bucket) }}{{ fail "undo needs either a claimName or a bucket." }}{{ end -}}
  {{- if .claimName }}{{ $_ := set $undo "folder" "/var/lib/winddown/undo" }}{{ end -}}
  {{- include "winddown.secretAsVariable" (list $env $undo "key") -}}
  {{- with (.bucket).credentials -}}
    {{- include "winddown.secretAsVariable" (list $env . "accessKeyId") -}}
    {{- include "winddown.secretAsVariable" (list $env . "secretAccessKey") -}}
  {{- end -}}
  {{- $_ := set $config "undo" $undo -}}
{{- end -}}

{{ include "winddown.workload" (dict
  "root" .
  "component" "worker"
  "args" (list "worker" "--config=/etc/winddown/worker.yaml" "--metrics-port=9464" "--metrics-host=0.0.0.0")
  "port" (dict "name" "metrics" "number" 9464)
  "config" $files
  "env" $env
  "secretFiles" $secretFiles
  "claimName" ($values.undo).claimName
  "hasAccount" true) }}
