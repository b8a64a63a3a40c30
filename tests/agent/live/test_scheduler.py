import asyncio
import threading
from contextlib import aclosing

import pytest

from agent.engines.protocols import Job, Priority
from agent.live.scheduler import Scheduler


async def drain(scheduler, steps, job):
    return [result async for result in scheduler.run(steps, job)]


async def test_urgent_work_cuts_in_between_passes_and_a_kept_draft_moves_up():
    scheduler, order, in_a_pass, go_on = Scheduler(), [], threading.Event(), threading.Event()

    def steps(name):
        for _ in range(2):
            order.append(name)
            in_a_pass.set()
            go_on.wait()
            yield

    jobs = {name: Job(Priority[name]) for name in ("INTERIM", "DRAFT", "DRAFT_VOICE", "FINAL")}
    tasks = []
    for name, job in jobs.items():
        tasks.append(asyncio.create_task(drain(scheduler, steps(name), job)))
        await asyncio.to_thread(in_a_pass.wait)
    jobs["DRAFT"].priority = Priority.CONFIRMED
    go_on.set()
    await asyncio.gather(*tasks)
    assert order == ["INTERIM", "FINAL", "FINAL", "DRAFT", "DRAFT", "DRAFT_VOICE", "DRAFT_VOICE", "INTERIM"]


async def test_cancelled_work_stops_after_the_pass_that_is_running():
    passes, go_on, closed = [], threading.Event(), threading.Event()

    def steps():
        try:
            yield "first"
            while True:
                passes.append(go_on.wait())
                yield
        finally:
            closed.set()

    async with aclosing(Scheduler().run(steps(), Job())) as results:
        assert await anext(results) == "first"
    go_on.set()
    assert await asyncio.to_thread(closed.wait, 30)
    assert len(passes) <= 1


async def test_a_failure_reaches_its_caller_and_spares_the_others():
    scheduler = Scheduler()
    with pytest.raises(ZeroDivisionError):
        await drain(scheduler, (1 / n for n in [0]), Job())
    assert await drain(scheduler, (n for n in [1, None, 2]), Job()) == [1, 2]


async def test_a_draft_that_waits_for_someone_elses_confirmed_work_says_so_once():
    scheduler, told, go_on = Scheduler(), [], threading.Event()
    confirmed = Job()
    drafts = [
        Job(Priority.DRAFT, lambda kind, _, name=name: told.append((name, kind)), **owner)
        for name, owner in {"own": {"owner": confirmed.owner}, "other": {}}.items()
    ]
    all_done = asyncio.gather(
        drain(scheduler, (go_on.wait() for _ in range(3)), confirmed),
        *(drain(scheduler, (n for n in [1]), job) for job in drafts),
    )
    await asyncio.sleep(0)
    go_on.set()
    await all_done
    assert [name for name, kind in told if kind == "gave_way"] == ["other"]


async def test_hidden_work_logs_when_it_stands_in_the_queue():
    scheduler, told, go_on = Scheduler(), [], threading.Event()
    interim = Job(Priority.INTERIM)
    predicted = Job(Priority.PREDICTION, lambda kind, _: told.append(kind), owner=interim.owner)
    all_done = asyncio.gather(
        drain(scheduler, (go_on.wait() for _ in range(3)), interim),
        drain(scheduler, (told.append("pass") for _ in range(2)), predicted),
    )
    await asyncio.sleep(0)
    go_on.set()
    await all_done
    assert told == ["queued", "resumed", "pass", "pass"]


async def test_a_kept_draft_does_not_overtake_a_reply_that_was_confirmed_before_it():
    scheduler, order, go_on, kept = Scheduler(), [], threading.Event(), Job(Priority.DRAFT)

    def steps(name):
        for _ in range(2):
            order.append(name)
            go_on.wait()
            yield

    jobs = {"busy": Job(Priority.FINAL), "kept": kept, "confirmed": Job()}
    all_done = asyncio.gather(*(drain(scheduler, steps(name), job) for name, job in jobs.items()))
    await asyncio.sleep(0)
    kept.priority = Priority.CONFIRMED
    go_on.set()
    await all_done
    assert order[2:] == ["confirmed", "confirmed", "kept", "kept"]


async def order_of_passes(jobs, passes=2):
    """All are queued, in the order given, before the first pass."""
    scheduler, order, go_on = Scheduler(), [], threading.Event()
    all_done = asyncio.gather(
        drain(scheduler, (go_on.wait() for _ in [1]), Job(Priority.FINAL)),
        *(drain(scheduler, (order.append(n) for n in [name] * passes), job) for name, job in jobs.items()),
    )
    await asyncio.sleep(0)
    go_on.set()
    await all_done
    return order


async def test_a_long_read_gives_way_to_drafts_and_to_a_shorter_read():
    jobs = {"longest": Job(unread=500), "long": Job(unread=100), "draft": Job(Priority.DRAFT), "reply": Job()}
    assert await order_of_passes(jobs, passes=1) == ["reply", "draft", "long", "longest"]


@pytest.mark.parametrize(
    ("rest_s", "expected"),
    [(3600, ["long", "interim", "interim", "long"]), (0, ["long", "long", "interim", "interim"])],
)
async def test_a_long_read_lets_interims_go_first_for_a_while_after_each_pass(monkeypatch, rest_s, expected):
    monkeypatch.setattr("agent.live.scheduler._LONG_READ_REST_S", rest_s)
    jobs = {"index": Job(Priority.INDEXING), "interim": Job(Priority.INTERIM), "long": Job(unread=500)}
    assert await order_of_passes(jobs) == [*expected, "index", "index"]


async def test_work_ahead_stands_still_while_another_talker_is_active_and_held_work_always_does():
    scheduler, ahead, held = Scheduler(), Job(Priority.AHEAD), Job(Priority.HELD)
    await drain(scheduler, (n for n in [1]), Job())
    tasks = [asyncio.create_task(drain(scheduler, (n for n in [1]), job)) for job in (ahead, held)]
    await drain(scheduler, (n for n in [1, 2]), Job(Priority.INDEXING))
    assert not any(task.done() for task in tasks)
    held.priority = Priority.DRAFT
    assert await asyncio.gather(*tasks) == [[1], [1]]


async def test_a_job_is_told_whether_another_conversation_has_just_used_the_thread():
    scheduler, alone, second = Scheduler(), Job(), Job()
    for job in (alone, second):
        await drain(scheduler, (n for n in [1]), job)
    assert (alone.crowded, second.crowded) == (False, True)


async def test_a_reply_with_plenty_left_to_play_lets_a_draft_go_first():
    scheduler, order, go_on = Scheduler(), [], threading.Event()

    def steps(name):
        go_on.wait()
        order.append(name)
        yield

    jobs = {"final": Job(Priority.FINAL), "reply": Job(can_wait=lambda: True), "draft": Job(Priority.DRAFT)}
    tasks = [asyncio.create_task(drain(scheduler, steps(name), job)) for name, job in jobs.items()]
    await asyncio.sleep(0)
    go_on.set()
    await asyncio.gather(*tasks)
    assert order == ["final", "draft", "reply"]
