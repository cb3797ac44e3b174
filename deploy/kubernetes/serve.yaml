# The replicas that answer requests. The autoscaler sets their number.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cascaded-serve
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: cascaded
      app.kubernetes.io/component: serve
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # They would be variables named CASCADED_...
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *labels}
      containers:
        - name: cascaded
          image: cascaded
          args:
            - --role=serve
            - --listen=0.0.0.0:50051
            - --http=0.0.0.0:8080
            - --drain-delay=5
            - --max-connection-age=30
          env:
            - name: CASCADED_DATABASE
              valueFrom:
                secretKeyRef: {name: cascaded, key: database}
            - name: CASCADED_TOKEN
              valueFrom:
                secretKeyRef: {name: cascaded, key: token}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
          resources:
            # The CPU limit sets the number of threads.
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          # Health does not depend on the database, since detection goes on without it.
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
            failureThreshold: 6
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cascaded-serve
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cascaded-serve}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cascaded-serve
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: cascaded
      app.kubernetes.io/component: serve
