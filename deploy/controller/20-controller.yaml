apiVersion: apps/v1
kind: Deployment
metadata:
  name: winddown-controller
  namespace: winddown
spec:
  replicas: 1
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: winddown
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      serviceAccountName: winddown-controller
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: controller
          image: winddown:0.1.0
          args: [controller, --config=/etc/winddown/kinds.yaml, --metrics-port=9464, --metrics-host=0.0.0.0]
          envFrom:
            - configMapRef: { name: winddown }
          ports:
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /livez, port: metrics }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /livez, port: metrics }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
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
            - { name: kinds, mountPath: /etc/winddown, readOnly: true }
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: kinds, configMap: { name: winddown-controller } }
