{{/*
A component's ConfigMap and Deployment. It takes a dict:
  root, component
  args         the container's arguments
  port         { name, number }, which also serves the probes
  config       file names under /etc/winddown, with the data that is written to each as JSON
  env          variables, each text or a key of a Secret
  secretFiles  paths under /etc/winddown, each with a key of a Secret
  claimName    the undo store, if it is a volume
  hasAccount   whether it talks to Kubernetes
*/}}
{{- define "winddown.workload" -}}
{{- $values := .root.Values -}}
{{- $own := get $values .component -}}
{{- $id := list .root .component -}}

{{- $temporal := $values.temporal -}}
{{- $tls := $temporal.tls | default dict -}}
{{- $env := dict -}}
{{- range $name, $value := dict
  "TEMPORAL_ADDRESS" (required "Set temporal.address to the HOST:PORT of your Temporal service." $temporal.address)
  "TEMPORAL_NAMESPACE" $temporal.namespace
  "TEMPORAL_API_KEY" $temporal.apiKey
  "TEMPORAL_TLS" (ternary "true" "" (not (empty $tls.enabled)))
  "TEMPORAL_TLS_SERVER_NAME" $tls.serverName
  "TEMPORAL_TLS_SERVER_CA_CERT_DATA" $tls.ca
  "TEMPORAL_TLS_CLIENT_CERT_DATA" $tls.cert
  "TEMPORAL_TLS_CLIENT_KEY_DATA" $tls.key
  "WINDDOWN_TASK_QUEUE" $temporal.taskQueue
  "WINDDOWN_LOG_LEVEL" $values.logLevel -}}
  {{- if $value }}{{ $_ := set $env $name $value }}{{ end -}}
{{- end -}}
{{- range list .env $own.env -}}
  {{- range $name, $value := . }}{{ $_ := set $env $name $value }}{{ end -}}
{{- end -}}

{{- $image := required "Set image.repository to where you pushed the image. None is published." $values.image.repository -}}
{{- if $values.image.digest -}}
  {{- $image = print $image "@" $values.image.digest -}}
{{- else -}}
  {{- $image = print $image ":" ($values.image.tag | default .root.Chart.AppVersion) -}}
{{- end -}}

{{- /* The programs read their config once, so a change to it must replace the Pods. */ -}}
{{- $annotations := dict "checksum/config" (toJson .config | sha256sum) -}}
{{- if eq .port.name "metrics" -}}
  {{- $_ := merge $annotations (dict "prometheus.io/scrape" "true" "prometheus.io/port" (toString .port.number)) -}}
{{- end -}}
{{- $annotations = merge (deepCopy ($own.podAnnotations | default dict)) $annotations -}}
{{- $labels := merge (include "winddown.selector" $id | fromYaml) ($own.podLabels | default dict) -}}

apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "winddown.metadata" $id | nindent 2 }}
data:
  {{- range $file, $content := .config }}
  {{ $file }}: {{ toPrettyJson $content | quote }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "winddown.metadata" $id | nindent 2 }}
spec:
  replicas: {{ int $own.replicas }}
  selector:
    matchLabels:
      {{- include "winddown.selector" $id | nindent 6 }}
  template:
    metadata:
      labels: {{ toJson $labels }}
      annotations: {{ toJson $annotations }}
    spec:
      {{- if .hasAccount }}
      serviceAccountName: {{ include "winddown.componentName" $id }}
      {{- else }}
      automountServiceAccountToken: false
      {{- end }}
      enableServiceLinks: false
      {{- with $values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ toJson . }}
        {{- end }}
      {{- end }}
      {{- range $field, $value := pick $own "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: {{ .component }}
          image: {{ toJson $image }}
          imagePullPolicy: {{ toJson $values.image.pullPolicy }}
          args: {{ toJson .args }}
          env:
            {{- range $name, $value := $env }}
            - name: {{ toJson $name }}
              {{- if kindIs "map" $value }}
              valueFrom:
                secretKeyRef: {{ dict "name" $value.secretName "key" $value.key | toJson }}
              {{- else }}
              {{- /* The kubelet would expand $(NAME), and turns $$ back into $. */}}
              value: {{ replace "$" "$$" $value | toJson }}
              {{- end }}
            {{- end }}
          ports:
            - { name: {{ .port.name }}, containerPort: {{ .port.number }} }
          startupProbe:
            httpGet: { path: /livez, port: {{ .port.name }} }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /livez, port: {{ .port.name }} }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /healthz, port: {{ .port.name }} }
            timeoutSeconds: 10
          resources: {{ $own.resources | default dict | toJson }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: config, mountPath: /etc/winddown, readOnly: true }
            {{- if .claimName }}
            - { name: undo, mountPath: /var/lib/winddown/undo }
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: config
          projected:
            defaultMode: 288 # 0440
            sources:
              - configMap: { name: {{ include "winddown.componentName" $id }} }
              {{- range $path, $source := .secretFiles }}
              - secret: {{ dict "name" $source.secretName "items" (list (dict "key" $source.key "path" $path)) | toJson }}
              {{- end }}
        {{- with .claimName }}
        - name: undo
          persistentVolumeClaim: { claimName: {{ toJson . }} }
        {{- end }}
{{- end }}
