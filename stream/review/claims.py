"""Which rows are taken or done. It is shared through Redis, and is no training label."""

import time
import uuid
from typing import Literal, NamedTuple

import orjson

from stream.learning.store import Store

State = Literal["open", "taken", "done"]

# One step, so that of two teams who take a row at once, one is told that it was too late.
_CHANGE = """
local held = redis.call('HGET', KEYS[1], ARGV[1])
if (held and cjson.decode(held)[1] or 'open') ~= ARGV[2] then return 0 end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
redis.call('SET', KEYS[2], ARGV[4])
return 1
"""


class Claim(NamedTuple):
    state: State = "open"
    team: str = ""
    changed_at: float = 0


class Claims:
    def __init__(self, store: Store, keep_seconds: float) -> None:
        self._redis, self._keep_seconds = store.redis, keep_seconds
        self._keys = [store.key("review", "claims"), store.key("review", "revision")]
        self._change = store.redis.register_script(_CHANGE)
        self._revision: bytes | None = None
        # The last that were read, which stand while Redis is away.
        self.known: dict[str, Claim] = {}

    def refresh(self) -> None:
        revision = self._redis.get(self._keys[1])
        if revision == self._revision:
            return
        stored = self._redis.hgetall(self._keys[0])
        claims = {key.decode(): Claim(*orjson.loads(value)) for key, value in stored.items()}
        oldest = time.time() - self._keep_seconds
        if stale := [key for key, claim in claims.items() if claim.changed_at < oldest]:
            self._redis.hdel(self._keys[0], *stale)
        self.known, self._revision = claims, revision

    def change(self, row: str, expected: State, state: State, team: str) -> bool:
        claim = orjson.dumps([state, team, time.time()])
        return bool(self._change(self._keys, [row, expected, claim, uuid.uuid4().hex]))
