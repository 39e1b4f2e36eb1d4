apiVersion: apps/v1
kind: Deployment
metadata: {name: tanpri-trainer}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: tanpri-trainer}}
  template:
    metadata: {labels: {app: tanpri-trainer}}
    spec:
      containers:
        - name: tanpri
          args: [trainer]
          resources:
            requests: {cpu: "2", memory: 6Gi}
            limits: {memory: 8Gi}
      volumes:
        - {name: cache, persistentVolumeClaim: {claimName: tanpri-trainer}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: tanpri-trainer}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
