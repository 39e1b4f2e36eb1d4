"""Fine-tunes the scout, and sets it beside the other reader."""
