apiVersion: v1
kind: Service
metadata:
  name: parlor
  labels:
    app.kubernetes.io/name: parlor
spec:
  selector:
    app.kubernetes.io/name: parlor
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: kubernetes.io/h2c
