"""What a retraining job is given, and the steps that the live job and the one from files share."""

from dataclasses import dataclass, replace

from model.head.file import Head
from model.loading import encoder_for, transformer_for
from stream.formats.files.training_data import training_data_for
from stream.settings import DataSettings, FileSettings, HeadSettings, JobSettings
from training.data.live_data import LiveData
from training.evaluate.judge import Judge
from training.evaluate.report import Report
from training.features.cache import Features
from training.fit import teacher
from training.retrain import RECIPE, Outcome, Retraining


@dataclass(frozen=True)
class Job:
    settings: JobSettings
    model: HeadSettings
    data: DataSettings
    reading: FileSettings

    def too_little(self, live: Head, new_posts: int, new_labels: int) -> Report | None:
        limits = self.settings
        if new_posts >= limits.min_new_posts or new_labels >= limits.min_new_labels:
            return None
        reason = (
            f"There are {new_posts} new posts and {new_labels} new labels."
            f" A job needs {limits.min_new_posts} posts or {limits.min_new_labels} labels."
        )
        return Report(decision="nothing to do", reason=reason, live=live.version)

    def retrain(self, live: Head, first: Head, data: LiveData, corrects: bool = True) -> Outcome:
        device, cache = self.model.device, self.data.cache
        encoder = encoder_for(live, transformer_for(live, self.model.encoder, device, "auto"))
        retraining = Retraining(
            Judge(encoder, Features.of_words(encoder, cache), self.model.scout),
            lambda: teacher.load(self.data.teacher, device, cache, "auto"),
            training_data_for(self.data, self.reading),
            replace(RECIPE, confidence=self.settings.confidence),
        )
        return retraining.run(live, first, data, corrects=corrects)
