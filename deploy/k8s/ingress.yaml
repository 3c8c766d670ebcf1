# TLS ends here. Put the certificate in the Secret `fleetmem-tls`, and let the controller pass bodies of 8 MB.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: fleetmem}
spec:
  tls: [{hosts: [fleetmem.example.com], secretName: fleetmem-tls}]
  rules:
    - host: fleetmem.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: fleetmem, port: {name: http}}}}
