apiVersion: apps/v1
kind: Deployment
metadata: {name: otel-collector}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: otel-collector}
  template:
    metadata:
      labels: {app.kubernetes.io/name: otel-collector, fleetmem/observability: "true"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: otel-collector
          image: otel/opentelemetry-collector-contrib:0.120.0
          args: [--config=/etc/fleetmem/collector.yaml]
          readinessProbe: {httpGet: {path: /, port: 13133}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 300Mi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: config, mountPath: /etc/fleetmem}
      volumes:
        - {name: config, configMap: {name: observability}}
---
apiVersion: v1
kind: Service
metadata: {name: otel-collector}
spec:
  selector: {app.kubernetes.io/name: otel-collector}
  ports: [{name: otlp, port: 4318}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: jaeger}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: jaeger}
  template:
    metadata:
      labels: {app.kubernetes.io/name: jaeger, fleetmem/observability: "true"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: jaeger
          image: jaegertracing/all-in-one:1.67.0
          args: [--memory.max-traces=20000, "--collector.otlp.grpc.host-port=:4317"]
          readinessProbe: {httpGet: {path: /, port: 14269}}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: jaeger}
spec:
  selector: {app.kubernetes.io/name: jaeger}
  ports: [{name: otlp, port: 4317}, {name: http, port: 16686}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: prometheus}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: prometheus}
  template:
    metadata:
      labels: {app.kubernetes.io/name: prometheus, fleetmem/observability: "true"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 65534, fsGroup: 65534, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: prometheus
          image: prom/prometheus:v3.2.1
          args: [--config.file=/etc/fleetmem/prometheus.yaml, --storage.tsdb.path=/prometheus, --storage.tsdb.retention.size=8GB]
          readinessProbe: {httpGet: {path: /-/ready, port: 9090}}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: config, mountPath: /etc/fleetmem}
            - {name: data, mountPath: /prometheus}
      volumes:
        - {name: config, configMap: {name: observability}}
        - {name: data, persistentVolumeClaim: {claimName: prometheus}}
---
apiVersion: v1
kind: Service
metadata: {name: prometheus}
spec:
  selector: {app.kubernetes.io/name: prometheus}
  ports: [{name: http, port: 9090}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: prometheus}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: grafana}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: grafana}
  template:
    metadata:
      labels: {app.kubernetes.io/name: grafana, fleetmem/observability: "true"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 472, fsGroup: 472, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: grafana
          image: grafana/grafana:11.6.0
          readinessProbe: {httpGet: {path: /api/health, port: 3000}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          envFrom: [{secretRef: {name: fleetmem-grafana}}]
          volumeMounts:
            - {name: config, subPath: grafana-datasources.yaml, mountPath: /etc/grafana/provisioning/datasources/fleetmem.yaml}
            - {name: config, subPath: grafana-dashboards.yaml, mountPath: /etc/grafana/provisioning/dashboards/fleetmem.yaml}
            - {name: config, subPath: dashboard.json, mountPath: /var/lib/grafana/dashboards/fleetmem.json}
      volumes:
        - {name: config, configMap: {name: observability}}
---
apiVersion: v1
kind: Service
metadata: {name: grafana}
spec:
  selector: {app.kubernetes.io/name: grafana}
  ports: [{name: http, port: 3000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: observability}
spec:
  podSelector: {matchLabels: {fleetmem/observability: "true"}}
  ingress:
    - from: [{podSelector: {matchLabels: {fleetmem/service: "true"}}}]
      ports: [{port: 4318}]
    - from: [{podSelector: {matchLabels: {fleetmem/observability: "true"}}}]
      ports: [{port: 4317}, {port: 9090}, {port: 16686}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: metrics}
spec:
  podSelector: {matchLabels: {fleetmem/service: "true"}}
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/name: prometheus}}}]
      ports: [{port: 9750}]
