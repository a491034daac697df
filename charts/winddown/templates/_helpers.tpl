{{/*
Every value is written with quote or toJson, and none goes through tpl, so a value cannot add YAML or template code.
*/}}

{{/* What every object's name begins with. It leaves room for "-controller" within 63 characters. */}}
{{- define "winddown.name" -}}
{{- $name := ternary .Release.Name (print .Release.Name "-winddown") (contains "winddown" .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{/* This and the next two take (list ROOT COMPONENT). */}}
{{- define "winddown.componentName" -}}
{{- print (include "winddown.name" (first .)) "-" (last .) | quote -}}
{{- end }}

{{- define "winddown.selector" -}}
app.kubernetes.io/name: winddown
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "winddown.clusterMetadata" -}}
name: {{ include "winddown.componentName" . }}
labels:
  {{- include "winddown.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ (first .).Release.Service | quote }}
{{- end }}

{{- define "winddown.metadata" -}}
namespace: {{ (first .).Release.Namespace | quote }}
{{ include "winddown.clusterMetadata" . }}
{{- end }}

{{/* The body of a binding of a ClusterRole to a ServiceAccount. It takes (list ROOT ROLE ACCOUNT). */}}
{{- define "winddown.binding" -}}
{{- $root := first . -}}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "winddown.componentName" (list $root (index . 1)) }}
subjects:
  - kind: ServiceAccount
    name: {{ include "winddown.componentName" (list $root (last .)) }}
    namespace: {{ $root.Release.Namespace | quote }}
{{- end }}

{{/*
Turns a field that names a key of a Secret into { from: VARIABLE }, and adds that variable to ENV. Text stays as it is.
It takes (list ENV OBJECT FIELD), and changes them in place.
*/}}
{{- define "winddown.secretAsVariable" -}}
{{- $object := index . 1 -}}
{{- $value := get $object (last .) -}}
{{- if kindIs "map" $value -}}
  {{- $variable := print "WINDDOWN_VALUE_" (toJson $value | sha256sum | trunc 12 | upper) -}}
  {{- $_ := set (first .) $variable $value -}}
  {{- $_ := set $object (last .) (dict "from" $variable) -}}
{{- end -}}
{{- end }}

{{/* The same for a file. It takes (list FILES OBJECT FIELD), and the field becomes a path relative to the config. */}}
{{- define "winddown.secretAsFile" -}}
{{- $object := index . 1 -}}
{{- with get $object (last .) -}}
  {{- $path := printf "secrets/%s/%s" .secretName .key -}}
  {{- $_ := set (first $) $path . -}}
  {{- $_ := set $object (last $) $path -}}
{{- end -}}
{{- end }}
