apiVersion: apps/v1
kind: Deployment
metadata: {name: extraction}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: extraction}
  template:
    metadata:
      labels: {app.kubernetes.io/name: extraction, fleetmem/uses-https: "true"}
    spec:
      containers:
        - name: fleetmem
          args: [run, extraction]
          envFrom:
            - configMapRef: {name: fleetmem}
            - secretRef: {name: fleetmem-extraction}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata: {name: extraction}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: extraction}
  ports: [{name: metrics, port: 9750}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: extraction}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: extraction}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: extraction}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: extraction}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
