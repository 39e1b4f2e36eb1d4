apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: tanpri-worker}
      spec:
        replicas: 1
        # With no spare GPU, a new pod can start only after an old one has stopped.
        strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
        template:
          spec:
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: tanpri
                env: [{name: TANPRI_DEVICE, value: cuda}]
                resources:
                  requests: {memory: 4Gi}
                  limits: {nvidia.com/gpu: 1, memory: 6Gi}
