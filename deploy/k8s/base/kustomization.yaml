# Everything but the secrets, the public address and the image's registry.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - nats.yaml
  - qdrant.yaml
  - opensearch.yaml
  - setup.yaml
  - services
  - network-policies.yaml
configMapGenerator:
  - name: fleetmem
    literals:
      - FLEETMEM_NATS_URL=nats://nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
      - FLEETMEM_STREAM_REPLICAS=3
      - FLEETMEM_METRICS_HOST=0.0.0.0
      - FLEETMEM_METRICS_PORT=9750
  - name: fleetmem-indexes
    literals:
      - FLEETMEM_QDRANT_URL=http://qdrant:6333
      - FLEETMEM_OPENSEARCH_URL=http://opensearch:9200
  - name: fleetmem-gateway
    literals:
      - FLEETMEM_HOST=0.0.0.0
      - FLEETMEM_ALLOWED_HOSTS=fleetmem,fleetmem.fleetmem,fleetmem.fleetmem.svc,fleetmem.fleetmem.svc.cluster.local
  - name: nats-cluster
    files: [nats-cluster.conf]
