import asyncio
import json

from stream.settings import FieldSettings
from stream.worker.batching import Batcher, cost_of


def run(scenario):
    return asyncio.run(asyncio.wait_for(scenario(), 30))


def test_a_full_batch_does_not_wait_for_its_deadline_and_blocks_the_next_item():
    async def scenario():
        batcher = Batcher(size=2, deadline_seconds=3600, max_bytes=1000)
        puts = [asyncio.create_task(batcher.put(item)) for item in "abcd"]
        await asyncio.sleep(0)
        assert [put.done() for put in puts] == [True, True, False, False]
        return await batcher.take(), await batcher.take()

    assert run(scenario) == (["a", "b"], ["c", "d"])


def test_a_lone_item_leaves_at_its_deadline():
    async def scenario():
        batcher = Batcher(size=100, deadline_seconds=0.01, max_bytes=1000)
        taking = asyncio.create_task(batcher.take())
        await batcher.put("a")
        return await taking

    assert run(scenario) == ["a"]


def test_closing_starts_no_further_batch():
    async def scenario():
        batcher = Batcher(size=100, deadline_seconds=3600, max_bytes=1000)
        await batcher.put("a")
        taking = asyncio.create_task(batcher.take())
        await asyncio.sleep(0)
        await batcher.close()
        return await taking

    assert run(scenario) == []


def test_large_items_fill_a_batch_sooner():
    async def scenario():
        batcher = Batcher(size=100, deadline_seconds=3600, max_bytes=1000)
        await batcher.put("a", 600)
        await batcher.put("b", 600)
        return await batcher.take()

    assert run(scenario) == ["a", "b"]


def test_a_record_costs_its_text_however_it_is_wrapped():
    fields = {f"field{number}": "x" * 50 for number in range(100)}

    def cost(value, **named):
        return cost_of(json.dumps(value).encode(), FieldSettings(**named))

    assert cost({"text": "water", **fields}) < 300
    assert cost({"text": "water " * 4000, **fields}) > 24_000
    assert cost({"body": "water " * 4000, **fields}, text_field="body") > 24_000
    assert cost([{"text": "a"}] * 1000) > 20_000
    assert cost({"text": "a", "padding": " " * 4_000_000}) > 50_000
