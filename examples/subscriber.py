import json
import os

from kafka import KafkaConsumer

brokers, seen = os.environ.get("TANPRI_BROKERS", "localhost:9092"), set()
topic = os.environ.get("TANPRI_REQUESTS_TOPIC", "requests")
for record in KafkaConsumer(topic, bootstrap_servers=brokers, auto_offset_reset="earliest"):
    event = json.loads(record.value)
    if event["event_id"] not in seen:  # Delivery is at least once.
        seen.add(event["event_id"])
        print(event["score"], event["needs"], repr(event["text"]), flush=True)
