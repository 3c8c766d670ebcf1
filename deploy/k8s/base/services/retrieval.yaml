apiVersion: apps/v1
kind: Deployment
metadata: {name: retrieval}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: retrieval}
  template:
    metadata:
      labels: {app.kubernetes.io/name: retrieval, fleetmem/uses-indexes: "true"}
    spec:
      containers:
        - name: fleetmem
          args: [run, retrieval]
          envFrom:
            - configMapRef: {name: fleetmem}
            - configMapRef: {name: fleetmem-indexes}
            - secretRef: {name: fleetmem-retrieval}
          resources:
            requests: {cpu: "1", memory: 768Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata: {name: retrieval}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: retrieval}
  ports: [{name: metrics, port: 9750}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: retrieval}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: retrieval}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: retrieval}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: retrieval}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
