# Two Shops. No ownerReference ties anything to them, so `kubectl delete shop books` would leave it all behind.
apiVersion: own-kind.example.com/v1
kind: Shop
metadata: { name: books }
---
apiVersion: own-kind.example.com/v1
kind: Shop
metadata: { name: toys }
---
apiVersion: v1
kind: Service
metadata:
  name: books-web
  labels: { example.com/shop: books }
spec: { type: ExternalName, externalName: books.example.com }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: books-prices }
data: { shop: books }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: toys-prices }
data: { shop: toys }
---
apiVersion: v1
kind: Secret
metadata:
  name: books-ledger-key
  annotations: { example.com/shop: books }
