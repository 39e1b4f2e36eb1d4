"""Collects items into batches, by size and by deadline."""

import asyncio
from contextlib import suppress
from typing import Generic, TypeVar

T = TypeVar("T")


class Batcher(Generic[T]):
    """Holds at most one batch. `put` blocks beyond that, which is the worker's backpressure."""

    def __init__(self, size: int, deadline_seconds: float) -> None:
        self._size = size
        self._deadline_seconds = deadline_seconds
        self._items: list[T] = []
        self._due = 0.0
        self._closed = False
        self._changed = asyncio.Condition()

    async def put(self, item: T) -> None:
        async with self._changed:
            await self._changed.wait_for(lambda: not self._is_full())
            if not self._items:
                self._due = asyncio.get_running_loop().time() + self._deadline_seconds
            self._items.append(item)
            if len(self._items) in (1, self._size):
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
            batch, self._items = self._items, []
            self._changed.notify_all()
            return batch

    async def close(self) -> None:
        async with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _is_full(self) -> bool:
        return len(self._items) >= self._size
