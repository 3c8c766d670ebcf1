apiVersion: apps/v1
kind: Deployment
metadata: {name: ingest}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ingest}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ingest}
    spec:
      containers:
        - name: fleetmem
          args: [run, ingest]
          envFrom:
            - configMapRef: {name: fleetmem}
            - secretRef: {name: fleetmem-ingest}
          resources:
            requests: {cpu: 500m, memory: 192Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata: {name: ingest}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: ingest}
  ports: [{name: metrics, port: 9750}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: ingest}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: ingest}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: ingest}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ingest}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
