# What the workers and the trainer share.
apiVersion: apps/v1
kind: Deployment
metadata: {name: every-deployment}
spec:
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      # A Service named tanpri-http would otherwise set TANPRI_HTTP_PORT.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tanpri
          image: tanpri
          envFrom:
            - configMapRef: {name: tanpri}
            - secretRef: {name: tanpri, optional: true}
          ports: [{name: metrics, containerPort: 9464}]
          startupProbe: {httpGet: {path: /live, port: metrics}, periodSeconds: 5, failureThreshold: 36}
          livenessProbe: {httpGet: {path: /live, port: metrics}, periodSeconds: 20, timeoutSeconds: 10}
          readinessProbe: {httpGet: {path: /ready, port: metrics}, periodSeconds: 10, timeoutSeconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /cache}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
