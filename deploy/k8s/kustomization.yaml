# Set your image here, and your host name here and in ingress.yaml. See docs/deployment.md.
#
#   fleetmem cluster init deploy/secrets
#   kubectl apply -k deploy/k8s
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fleetmem
resources:
  - base
  - ingress.yaml
  - ../secrets
  - ../observability
images:
  - {name: fleetmem, newName: registry.example.com/fleetmem, newTag: 0.1.0}
configMapGenerator:
  - name: fleetmem
    behavior: merge
    literals: [OTEL_EXPORTER_OTLP_ENDPOINT=http://otel-collector:4318]
  - name: fleetmem-gateway
    behavior: merge
    literals: [FLEETMEM_PUBLIC_URL=https://fleetmem.example.com]
