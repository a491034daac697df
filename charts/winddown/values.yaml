# docs/operations.md and docs/controller.md explain these values.
# Credentials stay in your own Secrets, in the release's namespace. Name one as { secretName: NAME, key: KEY }.

image:
  # Required. Build the Dockerfile, and push the image to your registry.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  # sha256:…, which takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # The names of Secrets.
  pullSecrets: []

temporal:
  # Required, as HOST:PORT.
  address: ""
  namespace: default
  taskQueue: winddown
  # apiKey: { secretName: temporal, key: api-key }
  # Any of these turns TLS on, and so does an API key.
  tls: {}
  #   enabled: true
  #   serverName: temporal.example.com
  #   ca: { secretName: temporal-tls, key: ca.crt }
  #   cert: { secretName: temporal-tls, key: tls.crt }
  #   key: { secretName: temporal-tls, key: tls.key }

logLevel: info

# The clusters and cloud accounts that requests may name. The cluster `default` is the one that the chart is installed on.
profiles:
  clusters: {}
  #   default: { trustedNamespaces: [flux-system] }
  #   staging: { kubeconfig: { secretName: fleet, key: kubeconfig }, context: staging }
  clouds: {}
  #   sandbox:
  #     env:
  #       AWS_REGION: eu-west-1
  #       AWS_ACCESS_KEY_ID: { secretName: sandbox, key: id }
  #       AWS_SECRET_ACCESS_KEY: { secretName: sandbox, key: secret }
  #   azure-dev:
  #     files: { azure-creds: { secretName: azure, key: credentials.json } }
# Each entry is the content of an integration file.
integrations: []

notifications:
  # Where people reach the API. Notifications link to a run's page there.
  baseUrl: ""
  receivers: []
  #   - url: https://events.example.com/winddown
  #     secret: { secretName: notify, key: signing-secret }
  #   - url: { secretName: notify, key: chat-url }
  #     format: chat
  #     events: [awaiting-approval, blocked, expiring]
# Where --undo-for saves objects. It needs a key, and either a claim or a bucket.
# Restoring takes more than deleting, so setting this also lets the workers create any object and bind any role.
undo: {}
#   key: { secretName: undo, key: key }
#   claimName: winddown-undo # your own ReadWriteMany claim
#   bucket:
#     name: winddown-undo
#     region: eu-west-1
#     credentials:
#       accessKeyId: { secretName: undo, key: id }
#       secretAccessKey: { secretName: undo, key: secret }

# worker, api and controller each also take env, podLabels, podAnnotations, nodeSelector, tolerations, affinity,
# topologySpreadConstraints and priorityClassName. env maps a name to text or to a key of a Secret.
worker:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 512Mi }
    limits: { memory: 2Gi }
  # For a cloud's workload identity.
  serviceAccountAnnotations: {}
  rbac:
    # false gives the workers no rights on this cluster, for when they only use other profiles.
    create: true
    # Confines the workers to these namespaces. Without any, they may read, patch and delete everything.
    namespaces: []
    # For Helm delete hooks of kinds other than Job.
    extraRules: []

# The API and the web interface are deployed once there is a token.
api:
  # A token without any limits.
  # adminToken: { secretName: winddown-api, key: token }
  tokens: []
  #   - name: shop-ci
  #     token: { secretName: winddown-tokens, key: shop-ci }
  #     namespaces: [shop, shop-*]
  #     requireApproval: true
  replicas: 2
  bodyLimitMiB: 1
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

# The controller is deployed once it has kinds, and gets permission to watch and patch only those.
controller:
  # Give a kind as RESOURCE.GROUP, in the plural.
  kinds: []
  #   - { kind: namespaces, expiry: true, names: ["preview-*"] }
  #   - { target: kubeblocks }
  minNotice: 1h
  # profile: production
  replicas: 1
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

# Deployed with the controller. Only those who may delete an object can then change winddown's labels and annotations on it.
admissionPolicy:
  # It needs Kubernetes 1.30 or later.
  enabled: true
  # Narrows the policy's binding. Default: every object.
  matchResources: {}

# A PrometheusRule with files/alerts.yaml, and a PodMonitor. They need the Prometheus Operator.
alerts:
  enabled: false
  # The labels by which your Prometheus selects them.
  labels: {}
