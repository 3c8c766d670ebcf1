# One replica, since its checkpoints are on one volume. While it is away, records wait in NATS.
apiVersion: apps/v1
kind: Deployment
metadata: {name: audit}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: audit}
  template:
    metadata:
      labels: {app.kubernetes.io/name: audit}
    spec:
      containers:
        - name: fleetmem
          args: [run, audit]
          envFrom:
            - configMapRef: {name: fleetmem}
            - secretRef: {name: fleetmem-audit}
          resources:
            requests: {cpu: 250m, memory: 192Mi}
            limits: {memory: 1Gi}
          volumeMounts: [{name: checkpoints, mountPath: /var/lib/fleetmem}]
      volumes:
        - name: checkpoints
          persistentVolumeClaim: {claimName: checkpoints}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: checkpoints}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: audit}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: audit}
  ports: [{name: metrics, port: 9750}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: audit}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: audit}
