apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [audit.yaml, delivery.yaml, extraction.yaml, gateway.yaml, indexing.yaml, ingest.yaml, redaction.yaml, retrieval.yaml]
patches:
  - path: every-service.yaml
    target: {kind: Deployment}
