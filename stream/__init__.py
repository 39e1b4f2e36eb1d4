"""Everything on a wire: posts, events, Kafka and Redis."""
