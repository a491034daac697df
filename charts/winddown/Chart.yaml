apiVersion: v2
name: winddown
description: Durable, ordered, verified deletion for Kubernetes and the clouds behind it
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
