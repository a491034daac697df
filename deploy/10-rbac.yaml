apiVersion: v1
kind: ServiceAccount
metadata:
  name: winddown-worker
  namespace: winddown
---
# Whoever can read every Secret and patch every object controls the cluster. To confine the worker, replace the
# ClusterRoleBinding below with a RoleBinding to this role in each namespace that it serves.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: winddown-worker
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
  # Helm's delete hooks. Add any other kind that your charts' hooks have.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: winddown-worker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: winddown-worker
subjects:
  - kind: ServiceAccount
    name: winddown-worker
    namespace: winddown
