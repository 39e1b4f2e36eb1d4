"""The pool: a bounded, expiring sample of recent posts in Redis."""

from collections.abc import Sequence

import orjson

from stream.events import Event
from stream.learning import sampling
from stream.learning.store import Store
from stream.settings import PoolSettings
from training.live_data import PoolPost

# One script, so that the bound holds when many workers write at once.
_ADD = """
local part, capacity, now, lifetime = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
local ages, sizes = part .. ':ages', part .. ':sizes'

local function remove(bucket, digest)
  redis.call('ZREM', ages, bucket .. ':' .. digest)
  redis.call('ZREM', part .. ':bucket:' .. bucket, digest)
  redis.call('DEL', part .. ':post:' .. digest)
  if tonumber(redis.call('ZINCRBY', sizes, -1, bucket)) <= 0 then
    redis.call('ZREM', sizes, bucket)
  end
end

for _, member in ipairs(redis.call('ZRANGEBYSCORE', ages, '-inf', now - lifetime / 1000)) do
  remove(string.match(member, '(.*):(.*)'))
end

for i = 4, #ARGV, 4 do
  local bucket, rank, digest, post = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3]
  if redis.call('SET', part .. ':post:' .. digest, post, 'NX', 'PX', lifetime) then
    redis.call('ZADD', ages, now, bucket .. ':' .. digest)
    local added = redis.call('ZADD', part .. ':bucket:' .. bucket, rank, digest)
    redis.call('ZINCRBY', sizes, added, bucket)
  end
  while redis.call('ZCARD', ages) > capacity do
    local largest = redis.call('ZREVRANGE', sizes, 0, 0)[1]
    remove(largest, redis.call('ZRANGE', part .. ':bucket:' .. largest, 0, 0)[1])
  end
end
"""


class Pool:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._add = store.redis.register_script(_ADD)

    def add(self, events: Sequence[Event], settings: PoolSettings, now: float) -> None:
        arguments: dict[str, list[object]] = {part: [] for part in sampling.SHARES}
        for event in events:
            fields = ("platform", "id", "text", "lang", "score")
            post = orjson.dumps({field: getattr(event, field) for field in fields})
            for entry in sampling.entries(event, settings.confidence, now):
                arguments[entry.part] += entry.bucket, entry.rank, entry.digest, post
        lifetime_ms = max(1, round(settings.pool_hours * 3_600_000))
        for part, share in sampling.SHARES.items():
            limits = [int(share * settings.pool_size), now, lifetime_ms]
            self._add([self._store.key("pool", part)], [*limits, *arguments[part]])

    def read(self, part: str) -> list[PoolPost]:
        redis, key = self._store.redis, self._store.key("pool", part)
        members = redis.zrange(f"{key}:ages", 0, -1)
        names = [f"{key}:post:{member.decode().rpartition(':')[2]}" for member in members]
        posts = map(orjson.loads, filter(None, redis.mget(names) if names else []))
        return [PoolPost(post["text"], post["lang"], part == "sample") for post in posts]

    def read_all(self) -> list[PoolPost]:
        return [post for part in sampling.SHARES for post in self.read(part)]
