# It needs a token first:
#   kubectl -n winddown create secret generic winddown-api --from-literal=token="$(openssl rand -hex 32)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: winddown-api
  namespace: winddown
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: winddown
      app.kubernetes.io/component: api
  template:
    metadata:
      labels: *labels
    spec:
      # The API talks to Temporal alone.
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: api
          image: winddown:0.1.0
          args: [serve, --port=8080, --host=0.0.0.0]
          env:
            - name: WINDDOWN_API_TOKEN
              valueFrom:
                secretKeyRef: { name: winddown-api, key: token }
          envFrom:
            - configMapRef: { name: winddown }
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /livez, port: http }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: winddown-api
  namespace: winddown
spec:
  selector:
    app.kubernetes.io/name: winddown
    app.kubernetes.io/component: api
  ports:
    - { name: http, port: 8080, targetPort: http }
