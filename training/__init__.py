"""Examples in, a measured head out."""
