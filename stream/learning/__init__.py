"""The retraining loop: the pool, the registry, human labels and the trainer."""
