"""Indexes that were built apart, as one state. Large segments without deletions are shared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from termspace.columns.table import MAX_FIELDS
from termspace.columns.values import UNSET
from termspace.indexing.building import check_size
from termspace.indexing.merge_policy import groups
from termspace.indexing.repeats import find_repeat
from termspace.indexing.settings import Settings
from termspace.indexing.state import State
from termspace.indexing.writer import Writer, merger_for
from termspace.segments.fields import field_section
from termspace.segments.ids import IdRange, Ids
from termspace.segments.snapshot import Part, Snapshot

_MUST_AGREE = {
    "holds": "whether they were made from vectors",
    "analyzer": "their analyzers",
    "fields": "their fields",
    "store": "whether they store texts",
}
NUMBERED = "default"
SMALL_POSTINGS = 1 << 18


def combine(states: Sequence[State], renumber: bool) -> State:
    if not states:
        raise ValueError("combine needs at least one index")
    labels = [f"index {number}" for number in range(len(states))]
    for name, subject in _MUST_AGREE.items():
        agree(subject, zip(labels, (getattr(each.settings, name) for each in states), strict=True))
    order = list(states[0].settings.fields or ())
    states = [_with_fields_in(order, Writer(state).purged()) for state in states]
    labelled = dict(zip(labels, states, strict=True))
    kinds = joint_kinds({at: state.metadata_kinds for at, state in labelled.items()})
    numbered = joint_id_kind({at: id_kind(state) for at, state in labelled.items()}) == NUMBERED
    check_size(sum(state.snapshot.span for state in states))
    settings = replace(
        states[0].settings,
        positions=all(state.settings.positions for state in states),
        sections=all(state.settings.sections for state in states),
        other_stemmers=frozenset(),
        analyzer=states[0].settings.analyzer.with_lookup(None),
    )
    if renumber:
        if any(state.next_id is None for state in states):
            raise ValueError("renumber=True is for default ids; these indexes have ids of your own")
        parts, next_id = [], 0
        for state in states:
            parts += shifted(state.snapshot.parts, next_id)
            next_id += state.next_id or 0
        return State(settings, _with_small_merged(parts, settings), next_id, kinds)
    by_label = {at: state.snapshot.parts for at, state in labelled.items()}
    refuse_shared_ids(by_label, "; renumber=True numbers each on from the last" * numbered)
    parts = [part for state in states for part in state.snapshot.parts]
    snapshot = _with_small_merged(parts, settings)
    next_ids = [state.next_id for state in states]
    if not numbered and None in next_ids:
        return State(settings, snapshot, None, kinds)
    return State(settings, snapshot, max(each or 0 for each in next_ids), kinds)


def _with_fields_in(order: list[str], state: State) -> State:
    """Sections are named by their fields' numbers, which another order would confuse."""
    fields = state.settings.fields
    if not fields or list(fields) == order or not state.settings.sections:
        return state
    names = {field_section(at): field_section(order.index(name)) for at, name in enumerate(fields)}
    parts = (Part(p.segment.with_sections_renamed(names), p.deleted) for p in state.snapshot.parts)
    settings = replace(state.settings, fields={name: fields[name] for name in order})
    return replace(state, settings=settings, snapshot=Snapshot(parts))


def _with_small_merged(parts: list[Part], settings: Settings) -> Snapshot:
    """Small neighbours merge: that is quick, and each segment costs every search microseconds."""
    each: list[list[Part]] = []
    for is_small, run in groupby(parts, lambda part: part.segment.bulk < SMALL_POSTINGS):
        each += groups(run) if is_small else [[part] for part in run]  # noqa: B031
    several = [group for group in each if len(group) > 1]
    merged = iter(merger_for(settings).rewritten(several, parts) if several else ())
    return Snapshot(next(merged) if len(group) > 1 else group[0] for group in each)


def agree(subject: str, values: Iterable[tuple[str, object]]) -> None:
    """Refuse labelled values that are not all the same."""
    first = None
    for label, value in values:
        first = first or (label, value)
        if value != first[1]:
            raise ValueError(
                f"{first[0]} and {label} differ in {subject}: {first[1]!r} and {value!r}"
            )


def id_kind(state: State) -> str | None:
    """The sort of ids that an index has, or None if nothing has settled that."""
    if state.next_id:
        return NUMBERED
    kind = state.snapshot.id_kind
    return None if kind is None else kind.__name__


def joint_id_kind(kinds: Mapping[str, str | None]) -> str | None:
    agree("their kinds of ids", ((label, kind) for label, kind in kinds.items() if kind))
    return next(filter(None, kinds.values()), None)


def joint_kinds(each: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """The metadata fields of several labelled indexes."""
    joint = {name: kind for kinds in each.values() for name, kind in kinds.items()}
    if len(joint) > MAX_FIELDS:
        raise ValueError(f"an index has at most {MAX_FIELDS} metadata fields, not {len(joint)}")
    for name in joint:
        found = [(at, kinds[name]) for at, kinds in each.items() if kinds.get(name, UNSET) != UNSET]
        agree(f"the kind of the metadata field {name!r}", found)
        joint[name] = found[0][1] if found else UNSET
    return joint


def refuse_shared_ids(each: Mapping[str, Sequence[Part]], advice: str = "") -> None:
    if sum(map(bool, each.values())) < 2:
        return
    labels = [label for label, parts in each.items() for _ in parts]
    if repeat := find_repeat([part for parts in each.values() for part in parts]):
        raise ValueError(
            f"the id {repeat.id!r} is in both {labels[repeat.first]} and {labels[repeat.second]}"
            + advice
        )


def shifted(parts: Sequence[Part], by: int) -> list[Part]:
    """The same documents, with their default ids moved up."""

    def shift(part: Part) -> Part:
        ids: Any = part.segment.ids.column
        moved = IdRange(ids.start + by, len(ids)) if isinstance(ids, range) else Ids(ids + by)
        return Part(part.segment.with_ids(moved), part.deleted)

    return [shift(part) if by else part for part in parts]
