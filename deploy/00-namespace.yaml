apiVersion: v1
kind: Namespace
metadata:
  name: winddown
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    # So that no run deletes its own workers by accident.
    winddown.dev/keep: "true"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: winddown
  namespace: winddown
data:
  TEMPORAL_ADDRESS: temporal-frontend.temporal.svc:7233
  TEMPORAL_NAMESPACE: default
