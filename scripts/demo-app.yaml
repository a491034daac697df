# A small shop: a web tier, and a database that an operator runs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: databases.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Database, plural: databases }
  versions:
    - { name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: database-operator }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: database-operator }
rules:
  - { apiGroups: [example.com], resources: [databases], verbs: [get, list, watch, update, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: database-operator }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: database-operator }
subjects:
  - { kind: ServiceAccount, name: database-operator, namespace: shop }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: database-operator }
spec:
  replicas: 1
  selector: { matchLabels: { app: database-operator } }
  template:
    metadata: { labels: { app: database-operator } }
    spec:
      serviceAccountName: database-operator
      containers: [{ name: operator, image: example.com/database-operator }]
---
apiVersion: example.com/v1
kind: Database
metadata: { name: orders, finalizers: [example.com/drop-database] }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: web }
data: { currency: EUR }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: uploads
  annotations: { winddown.dev/keep: "true" }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: { config.kubernetes.io/depends-on: example.com/namespaces/shop/Database/orders }
spec:
  replicas: 4
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: web, image: example.com/web }]
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  selector: { app: web }
  ports: [{ port: 80 }]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: web }
spec:
  defaultBackend: { service: { name: web, port: { number: 80 } } }
