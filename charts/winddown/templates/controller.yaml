{{- if .Values.controller.kinds -}}
{{- $id := list . "controller" -}}
{{- $rootsOfTargets := dict
  "appmesh" (list "meshes.appmesh.k8s.aws" "virtualgateways.appmesh.k8s.aws")
  "kubeblocks" (list "clusters.apps.kubeblocks.io")
  "kyma-module" (list "modulereleasemetas.operator.kyma-project.io" "moduletemplates.operator.kyma-project.io") -}}
{{- $roots := list -}}
{{- range .Values.controller.kinds -}}
  {{- if .target -}}
    {{- $roots = concat $roots (get $rootsOfTargets .target) -}}
  {{- else -}}
    {{- $roots = append $roots (ternary "namespaces" .kind (eq .kind "namespace")) -}}
  {{- end -}}
{{- end -}}

{{ include "winddown.workload" (dict
  "root" .
  "component" "controller"
  "args" (list "controller" "--config=/etc/winddown/kinds.yaml" "--metrics-port=9464" "--metrics-host=0.0.0.0")
  "port" (dict "name" "metrics" "number" 9464)
  "config" (dict "kinds.yaml" (pick .Values.controller "kinds" "minNotice" "profile"))
  "hasAccount" true) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "winddown.metadata" $id | nindent 2 }}
---
# The controller reads and marks roots. The workers do the deleting.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "winddown.clusterMetadata" $id | nindent 2 }}
rules:
  {{- range uniq $roots }}
  {{- $parts := splitList "." . }}
  - apiGroups: [{{ rest $parts | join "." | toJson }}]
    resources: [{{ first $parts | toJson }}]
    verbs: [get, list, watch, patch]
  {{- end }}
  # No such API exists. The admission policy checks this rule to tell the controller's own annotations from a user's.
  - apiGroups: [winddown.dev]
    resources: [records]
    verbs: [write]
  # The UID of kube-system is the cluster's identity.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "winddown.clusterMetadata" $id | nindent 2 }}
{{ include "winddown.binding" (list . "controller" "controller") }}
{{- end }}
