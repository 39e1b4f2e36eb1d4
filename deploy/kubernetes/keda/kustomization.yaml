apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Or ../gpu.
resources: [../base, scaled-object.yaml]
patches:
  # KEDA owns the number of workers.
  - target: {kind: Deployment, name: tanpri-worker}
    patch: '[{"op": "remove", "path": "/spec/replicas"}]'
