# The workers. Each runs one job at a time, and hands it on when it is stopped.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cascaded-train
spec:
  replicas: 1
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: cascaded
      app.kubernetes.io/component: train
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
      containers:
        - name: cascaded
          image: cascaded
          args:
            - --role=train
            - --http=0.0.0.0:8080
          env:
            - name: CASCADED_DATABASE
              valueFrom:
                secretKeyRef: {name: cascaded, key: database}
            - name: CASCADED_TOKEN
              valueFrom:
                secretKeyRef: {name: cascaded, key: token}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "4", memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
