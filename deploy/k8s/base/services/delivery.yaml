apiVersion: apps/v1
kind: Deployment
metadata: {name: delivery}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: delivery}
  template:
    metadata:
      labels: {app.kubernetes.io/name: delivery, fleetmem/uses-https: "true"}
    spec:
      containers:
        - name: fleetmem
          args: [run, delivery]
          envFrom:
            - configMapRef: {name: fleetmem}
            - secretRef: {name: fleetmem-delivery}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata: {name: delivery}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: delivery}
  ports: [{name: metrics, port: 9750}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: delivery}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: delivery}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: delivery}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: delivery}
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
