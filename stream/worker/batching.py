"""Collects items into batches, by size and by deadline."""

import asyncio
from contextlib import suppress
from typing import Generic, TypeVar

from stream.formats.payloads.parse import parse
from stream.formats.posts import Post, Record
from stream.settings import FieldSettings

T = TypeVar("T")
# A record this small cannot hold much text, so it is not worth reading twice.
_SMALL_BYTES = 1024
_COST_OF_A_POST = 20
_FIELD_BYTES_FOR_ONE_OF_TEXT = 50


def cost_of(value: bytes | None, fields: FieldSettings) -> int:
    """A record's work, in bytes of text. A platform's payload is mostly other fields."""
    size = len(value or b"")
    if size <= _SMALL_BYTES:
        return size
    posts = [item for item in parse(Record(value, "sizing"), fields) if isinstance(item, Post)]
    text = sum(_COST_OF_A_POST + len(post.text.encode(errors="replace")) for post in posts)
    return text + size // _FIELD_BYTES_FOR_ONE_OF_TEXT


class Batcher(Generic[T]):
    """Holds at most one batch. `put` blocks beyond that, which is the worker's backpressure."""

    def __init__(self, size: int, deadline_seconds: float, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._size = size
        self._deadline_seconds = deadline_seconds
        self._items: list[T] = []
        self._due = 0.0
        self._closed = False
        # How long the first item of the last batch waited.
        self.waited_seconds = 0.0
        self._changed = asyncio.Condition()

    async def put(self, item: T, size_bytes: int = 0) -> None:
        async with self._changed:
            await self._changed.wait_for(lambda: not self._is_full())
            if not self._items:
                self._due = asyncio.get_running_loop().time() + self._deadline_seconds
            self._items.append(item)
            self._bytes += size_bytes
            if len(self._items) == 1 or self._is_full():
                self._changed.notify_all()

    async def take(self) -> list[T]:
        """Waits for a batch that is full or due. After `close`, returns an empty one."""
        async with self._changed:
            await self._changed.wait_for(lambda: self._items or self._closed)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._due):
                    await self._changed.wait_for(lambda: self._is_full() or self._closed)
            if self._closed:
                return []
            overdue = asyncio.get_running_loop().time() - self._due
            self.waited_seconds = self._deadline_seconds + overdue
            batch, self._items, self._bytes = self._items, [], 0
            self._changed.notify_all()
            return batch

    async def close(self) -> None:
        async with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _is_full(self) -> bool:
        return len(self._items) >= self._size or self._bytes >= self._max_bytes
