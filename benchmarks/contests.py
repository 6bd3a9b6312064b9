"""Queries a second: our first pass beside warm peers, each at its best setting."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from benchmarks.collection import Collection
from benchmarks.context import Context
from benchmarks.engines import Engine
from benchmarks.engines.termspace import WEIGHTINGS
from benchmarks.results import Row
from benchmarks.timing import Call, Trial, as_batch, as_loop, race, rate, seconds, timed

TRIAL_SECONDS = 0.06
OUT_OF_REACH = 2  # wider than timing.FAR_BEHIND, since so short a trial is rough


def _trial_rate(peer: Engine, queries: Sequence[Any], k: int, call: Call) -> float:
    """Warms the peer up, then doubles the queries until they take long enough to tell."""
    count = max(2, len(queries) // 64)
    call(peer, queries[:2], k)
    while (took := seconds(call, peer, queries[:count], k)) < TRIAL_SECONDS:
        if count >= len(queries):
            break
        count *= 2
    return len(queries[:count]) / took


def _contenders(entrants: Mapping[str, Engine], trial: Callable[[Engine], float]) -> list[str]:
    """The peers and settings that may be the fastest, by the better of two short trials."""
    rough = {name: max(trial(peer), trial(peer)) for name, peer in entrants.items()}
    return [name for name in rough if rough[name] * OUT_OF_REACH >= max(rough.values())]


def contest(
    context: Context,
    input: str,
    jobs: Mapping[str, Mapping[str, Trial]],
    peers: Iterable[Engine],
    queries: Sequence[Any],
    k: int,
    call: Call = as_batch,
) -> list[Row]:
    """A row for each job's trials of ours. All share one timing of the peers on the queries."""
    wanted = {job: trials for job, trials in jobs.items() if context.wants(job, input)}
    if not wanted:
        return []
    entrants = {name: each for peer in peers for name, each in peer.at_each_setting().items()}
    trial = partial(_trial_rate, queries=queries, k=k, call=call)
    cell = [*jobs, input, queries, k, [(name, each.folder.name) for name, each in entrants.items()]]
    chosen = context.remembered(cell, partial(_contenders, entrants, trial))
    for name in chosen:
        trial(entrants[name])  # to warm it up
    ours, theirs = race(
        {(job, name): each for job, trials in wanted.items() for name, each in trials.items()},
        {name: partial(rate, entrants[name], queries, k, call) for name in chosen},
        context.runs,
        cost=lambda figure: 1 / figure,
    )
    return [
        Row(job, input, "queries/s", {name: ours[job, name] for name in trials}, theirs)
        for job, trials in wanted.items()
    ]


def checked_contest(
    collection: Collection,
    input: str,
    jobs: Mapping[str, Callable[[str], Engine]],
    queries: Sequence[str],
    k: int,
    call: Call = as_batch,
    without: str = "",
) -> list[Row]:
    """Each job gives an index of ours for a weighting. What it answers on the clock is checked."""
    if not any(collection.context.wants(job, input) for job in jobs):
        return []
    answers: dict[str, list] = {own: [] for own in WEIGHTINGS}

    def trial(index_for: Callable[[str], Engine], own: str) -> float:
        took, answer = timed(call, index_for(own), queries, k)
        # Copies, lest a view keep its index alive.
        answers[own].append([(ids.copy(), scores.copy()) for ids, scores in answer])
        return len(queries) / took

    trials = {job: {own: partial(trial, jobs[job], own) for own in WEIGHTINGS} for job in jobs}
    peers, terms = collection.peers(without), list(map(collection.terms, queries))
    rows = contest(collection.context, input, trials, peers, terms, k, call)
    for own, each in answers.items():
        collection.check(own, queries, k, each)
    return rows


def over_a_batch(
    collection: Collection, queries: Sequence[str], k: int, call: Call = as_loop
) -> dict[str, Trial]:
    """Trials of how many times as fast another way of calling is, on first passes."""

    def trial(own: str) -> float:
        return rate(collection.ours(own), queries, k, call) / rate(collection.ours(own), queries, k)

    return {own: partial(trial, own) for own in WEIGHTINGS}
