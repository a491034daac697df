# What the controller looks after, and its leave to do so. Keep the two in step.
apiVersion: v1
kind: ConfigMap
metadata:
  name: winddown-controller
  namespace: winddown
data:
  kinds.yaml: |
    kinds:
      - { kind: namespace, expiry: true }
      # - { target: kyma-module, namespaces: [kcp-system] }
      # - { target: kubeblocks }
      # - { target: appmesh }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: winddown-controller
  namespace: winddown
---
# The controller reads and marks roots. The workers do the deleting.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: winddown-controller
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, patch]
  # - apiGroups: [operator.kyma-project.io, apps.kubeblocks.io, appmesh.k8s.aws]
  #   resources: [modulereleasemetas, moduletemplates, clusters, meshes, virtualgateways]
  #   verbs: [get, list, watch, patch]
  # Its UID is the cluster's identity.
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
  name: winddown-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: winddown-controller
subjects:
  - kind: ServiceAccount
    name: winddown-controller
    namespace: winddown
