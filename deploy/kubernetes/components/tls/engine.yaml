apiVersion: apps/v1
kind: Deployment
metadata:
  name: parlor
spec:
  template:
    spec:
      containers:
        - name: engine
          env:
            - name: PARLOR_TLS_CERT
              value: /etc/parlor/tls/tls.crt
            - name: PARLOR_TLS_KEY
              value: /etc/parlor/tls/tls.key
          volumeMounts:
            - name: tls
              mountPath: /etc/parlor/tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: parlor-tls
            defaultMode: 0440
