apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: gateway, fleetmem/uses-https: "true"}
    spec:
      containers:
        - name: fleetmem
          args: [run, gateway]
          ports: [{name: http, containerPort: 8750}]
          # Time for the Service to stop sending to this pod, before it stops listening.
          lifecycle: {preStop: {sleep: {seconds: 5}}}
          envFrom:
            - configMapRef: {name: fleetmem}
            - configMapRef: {name: fleetmem-gateway}
            - secretRef: {name: fleetmem-gateway}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata: {name: gateway}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: gateway}
  ports: [{name: metrics, port: 9750}]
---
apiVersion: v1
kind: Service
metadata: {name: fleetmem}
spec:
  selector: {app.kubernetes.io/name: gateway}
  ports: [{name: http, port: 8750}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: gateway}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: gateway}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: gateway}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}
