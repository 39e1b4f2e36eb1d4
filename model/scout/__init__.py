"""The scout: a small, fine-tuned encoder that reads every post first."""
