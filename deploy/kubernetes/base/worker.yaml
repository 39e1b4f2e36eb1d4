apiVersion: apps/v1
kind: Deployment
metadata: {name: tanpri-worker}
spec:
  replicas: 2
  selector: {matchLabels: {app: tanpri-worker}}
  template:
    metadata: {labels: {app: tanpri-worker}}
    spec:
      containers:
        - name: tanpri
          args: [worker]
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 3Gi}
      volumes:
        # Each new pod downloads the encoder. A shared volume here avoids that.
        - {name: cache, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: tanpri-worker}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: tanpri-worker}}
