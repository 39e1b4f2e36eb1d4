"""What the benchmarks share: the data's folder, and a local pipeline to send posts through."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from model.classifier import encoder_for, transformer_for
from model.head import Head
from stream.lag import lag_meter
from stream.send import send
from stream.settings import DataSettings, KafkaSettings
from tanpri.services.launcher import Services, local_services
from tanpri.services.processes import Child
from tanpri.services.tanpri_child import tanpri_child
from training.features import Features
from training.sources import Library

DATA = DataSettings()
LIBRARY = Library(DATA.corpus, DATA.crisislex, lambda _: [])
_GROUP = "benchmark"


def features_for(head: Head) -> Features:
    return Features.of_words(encoder_for(head, transformer_for(head, None, "auto")), DATA.cache)


@dataclass(frozen=True)
class Pipeline:
    services: Services
    kafka: KafkaSettings
    worker: Child

    def stream(self, texts: Sequence[str], lang: str | None = None) -> None:
        """Returns when the worker has committed them all. A post's id is its index."""
        posts = ({"id": index, "text": text, "lang": lang} for index, text in enumerate(texts))
        with lag_meter(self.kafka, _GROUP, self.kafka.input_topics) as lag:
            messages = ((str(post["id"]).encode(), json.dumps(post).encode()) for post in posts)
            send(self.kafka, self.kafka.tweets_topic, messages)
            self.worker.wait_until(lambda: lag() == 0, seconds=3600)


@contextmanager
def pipeline(**worker_settings: object) -> Iterator[Pipeline]:
    with (
        local_services(DATA.cache) as services,
        tanpri_child(services, "worker", group=_GROUP, **worker_settings) as worker,
    ):
        worker.wait_for_output("partitions assigned")
        yield Pipeline(services, KafkaSettings.model_construct(brokers=services.brokers), worker)
