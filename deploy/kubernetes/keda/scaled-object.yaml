apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: tanpri-worker}
spec:
  scaleTargetRef: {name: tanpri-worker}
  # Never none: the first plea of a disaster must not wait for a pod to start.
  minReplicaCount: 1
  # As many as the topic has partitions.
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        # KEDA runs in a namespace of its own, so this needs the broker's full name.
        bootstrapServers: kafka.default.svc:9092
        consumerGroup: tanpri
        topic: tweets
        lagThreshold: "5000"
        offsetResetPolicy: earliest
