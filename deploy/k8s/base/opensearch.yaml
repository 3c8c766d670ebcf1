# One node, rebuilt from the log if lost. It has no users, rather than the image's well-known ones:
# a network policy admits only indexing and retrieval.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: opensearch}
spec:
  serviceName: opensearch
  selector:
    matchLabels: {app.kubernetes.io/name: opensearch}
  template:
    metadata:
      labels: {app.kubernetes.io/name: opensearch, fleetmem/index: "true"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: opensearch
          image: opensearchproject/opensearch:3.5.0
          env:
            - {name: discovery.type, value: single-node}
            - {name: DISABLE_INSTALL_DEMO_CONFIG, value: "true"}
            - {name: DISABLE_SECURITY_PLUGIN, value: "true"}
            - {name: OPENSEARCH_JAVA_OPTS, value: -Xms1g -Xmx1g}
          ports: [{name: http, containerPort: 9200}]
          startupProbe: {tcpSocket: {port: http}, periodSeconds: 5, failureThreshold: 120}
          readinessProbe: {httpGet: {path: "/_cluster/health?local=true", port: http}, timeoutSeconds: 5}
          livenessProbe: {tcpSocket: {port: http}, timeoutSeconds: 5, failureThreshold: 6}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 3Gi}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /usr/share/opensearch/data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: opensearch}
spec:
  selector: {app.kubernetes.io/name: opensearch}
  ports: [{name: http, port: 9200}]
