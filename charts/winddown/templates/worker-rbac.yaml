{{- $id := list . "worker" -}}
{{- $rbac := .Values.worker.rbac -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "winddown.metadata" $id | nindent 2 }}
  {{- with .Values.worker.serviceAccountAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- if $rbac.create }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "winddown.clusterMetadata" $id | nindent 2 }}
rules:
  # Any kind can be in scope, or depend on something that is. Patches change finalizers, owners and records.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create]
  # `winddown force` on a Namespace.
  - apiGroups: [""]
    resources: [namespaces/finalize]
    verbs: [update]
  # Helm's delete hooks.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create]
  {{- if .Values.undo }}
  # An undo restores objects of any kind, including roles that grant what the worker itself may not do.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [bind, escalate]
  {{- end }}
  {{- range $rbac.extraRules }}
  - {{ toJson . }}
  {{- end }}
{{- range $rbac.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  namespace: {{ toJson . }}
  {{- include "winddown.clusterMetadata" $id | nindent 2 }}
{{ include "winddown.binding" (list $ "worker" "worker") }}
{{- end }}
{{- $clusterWide := "worker" }}
{{- if $rbac.namespaces }}
{{- $clusterWide = "identity" }}
---
# The UID of kube-system is the cluster's identity.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "winddown.clusterMetadata" (list . $clusterWide) | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "winddown.clusterMetadata" (list . $clusterWide) | nindent 2 }}
{{ include "winddown.binding" (list . $clusterWide "worker") }}
{{- end }}
