"""The settings of one fit."""

from dataclasses import dataclass, field

from training.fit.realignment import Realignment


@dataclass(frozen=True)
class Recipe:
    # Twice this width was no better on validation data.
    projection: int = 64
    units: int = 32
    dropout: float = 0.3
    # The share of words that each step hides, so that no single word carries a verdict.
    word_dropout: float = 0.1
    learning_rate: float = 0.002
    # The rate at step t is learning_rate / (1 + decay * t).
    decay: float = 0.002
    weight_decay: float = 0.1
    # Validation and the result use a moving average of the weights, unless this is 0.
    averaging: float = 0.99
    batch_size: int = 64
    max_epochs: int = 8
    # Epochs without a better validation loss before stopping. None runs them all.
    patience: int | None = 1
    max_words: int | None = None
    needs_weight: float = 1.0
    # Of the loss that draws the attention to the words that name a danger or a need.
    focus_weight: float = 0.0
    confidence: float = 0.7
    realignment: Realignment = field(default_factory=Realignment)


# For `tanpri train`. The defaults stay as the paper's table was measured with them.
MIXED_SOURCES = Recipe(dropout=0.2, max_epochs=5, focus_weight=0.15)

PAPER = Recipe(
    # As wide as the LSTM's gates, so it restricts nothing. It makes a step several times cheaper.
    projection=64,
    units=8,
    dropout=0.2,
    word_dropout=0.0,
    learning_rate=0.005,
    decay=0.01,
    weight_decay=0.0,
    averaging=0.0,
    batch_size=32,
    max_epochs=100,
    patience=10,
    max_words=30,
    needs_weight=0.0,
    realignment=Realignment(across_batch=True),
)
