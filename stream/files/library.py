"""Gives training its data: the public sets, and the user's own files."""

from pathlib import Path

from stream.files.reader import FileReader
from stream.settings import DataSettings, FileSettings
from training.examples import Example
from training.sources import Library


def library_for(data: DataSettings, reading: FileSettings) -> Library:
    def read_file(path: Path) -> list[Example]:
        reader = FileReader(reading)
        examples = list(reader.examples([path], "file"))
        reader.finish()
        return examples

    return Library(data.corpus, data.crisislex, data.cache, read_file)
