# One address for HTTP, an ingress or a mesh. It balances connections, so a gRPC client stays with
# one replica until --max-connection-age makes it connect again.
apiVersion: v1
kind: Service
metadata:
  name: cascaded
spec:
  selector:
    app.kubernetes.io/name: cascaded
    app.kubernetes.io/component: serve
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
    - {name: http, port: 8080, targetPort: http, appProtocol: http}
---
# The address of every replica, for gRPC clients that spread their requests with round_robin.
apiVersion: v1
kind: Service
metadata:
  name: cascaded-replicas
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: cascaded
    app.kubernetes.io/component: serve
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
