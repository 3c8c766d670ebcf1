apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [kubernetes.yaml]
configMapGenerator:
  - name: observability
    files:
      - alerts.yaml
      - collector.yaml
      - dashboard.json
      - grafana-dashboards.yaml
      - grafana-datasources.yaml
      - prometheus.yaml
