apiVersion: apps/v1
kind: Deployment
metadata: {name: indexing}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: indexing}
  template:
    metadata:
      labels: {app.kubernetes.io/name: indexing, fleetmem/uses-indexes: "true"}
    spec:
      containers:
        - name: fleetmem
          args: [run, indexing]
          envFrom:
            - configMapRef: {name: fleetmem}
            - configMapRef: {name: fleetmem-indexes}
            - secretRef: {name: fleetmem-indexing}
          resources:
            requests: {cpu: "1", memory: 768Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata: {name: indexing}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: indexing}
  ports: [{name: metrics, port: 9750}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: indexing}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: indexing}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: indexing}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: indexing}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
