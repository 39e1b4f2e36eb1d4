# docker compose -f docker-compose.yml -f deploy/compose.gpu.yml up
services:
  worker:
    environment:
      # Fail, instead of falling back to the CPU without a word.
      TANPRI_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
