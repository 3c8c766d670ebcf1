apiVersion: 1
providers:
  - name: fleetmem
    type: file
    options:
      path: /var/lib/grafana/dashboards
