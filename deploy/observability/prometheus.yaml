global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: fleetmem
    # In Compose and in Kubernetes, each name resolves to every replica of its service.
    dns_sd_configs:
      - type: A
        port: 9750
        refresh_interval: 15s
        names: [gateway, ingest, redaction, indexing, retrieval, audit, delivery, extraction]
