# kubectl apply -f crd.yaml && kubectl apply -f objects.yaml
# winddown destroy --request request.yaml
target:
  type: objects
  refs: [shops.own-kind.example.com/books]
  finalizer: example.com/shop-cleanup
  dependents:
    - kind: service
      match: { label: example.com/shop }
    - kind: configmap
      match: { field: data.shop }
      order: 1
    - kind: secret
      match: { annotation: example.com/shop }
      action: keep
