import json
import os
import sys
import uuid

from kafka import KafkaProducer

producer = KafkaProducer(bootstrap_servers=os.environ.get("TANPRI_BROKERS", "localhost:9092"))
topic = os.environ.get("TANPRI_TWEETS_TOPIC", "tweets")
for line in sys.stdin:
    post = {"platform": "sms", "id": str(uuid.uuid4()), "text": line.strip()}
    producer.send(topic, json.dumps(post).encode()).get()  # Waits for the broker to confirm it.
