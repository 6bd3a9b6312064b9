"""A state to a commit's content and bundles, and back."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from termspace import storage
from termspace._base.lazy import LazyModule
from termspace.analysis import Analyzer
from termspace.analysis.tokens import Tokenizer
from termspace.columns.values import KINDS, UNSET
from termspace.indexing.settings import Settings, VectorSettings
from termspace.indexing.state import State
from termspace.segments.fields import field_section
from termspace.segments.segment import Segment, blaming
from termspace.segments.snapshot import Part, Snapshot
from termspace.segments.words import WORDS
from termspace.storage import Commit, layout
from termspace.storage.commits import VACANT
from termspace.weighting import Weighting, names

if TYPE_CHECKING:
    from termspace.indexing import format1
else:
    format1 = LazyModule("termspace.indexing.format1")


def refuse_emptying(state: State, replaced: Commit) -> None:
    """An empty source is more often a wrong path or a spent iterator than a wish."""
    if not state.snapshot.documents and replaced.id != VACANT:
        raise ValueError(
            f"there are no documents, so the index in {replaced.folder} was not replaced"
        )


def save(state: State, folder: str | os.PathLike[str], base: Commit) -> Commit:
    settings, parts = state.settings, state.snapshot.parts
    # Each is read once: threads that race to make a bundle give it different names.
    pairs = [(part.segment.bundle, part.bundle if len(part.deleted) else None) for part in parts]
    groups = [
        (*pair, part.segment.revision) if part.segment.revision else pair
        for pair, part in zip(pairs, parts, strict=True)
    ]
    content = {
        "analyzer": settings.analyzer.describe(),
        "weighting": settings.saved_weighting or names.describe(settings.weighting),
        "fields": settings.fields and list(settings.fields.items()),
        "store": settings.store,
        "positions": settings.positions,
        "sections": settings.sections,
        "given_weights": isinstance(settings, VectorSettings),
        "notes": dict(settings.notes),
        "next_id": state.next_id,
        "metadata": state.metadata_kinds,
        "segments": [[bundle and bundle.name for bundle in group] for group in groups],
    }
    bundles = [bundle for group in groups for bundle in group if bundle]
    return storage.commit(folder, content, bundles, base=base)


def load(
    folder: str | os.PathLike[str],
    tokenizer: Tokenizer | None = None,
    own_weighting: Weighting | None = None,
    known: Snapshot | None = None,
    *,
    postings: bool = True,
) -> tuple[State, Commit]:
    """The folder's present state. The segments of `known` are not read again.

    A caller that needs no `postings` is spared converting those of format 1.
    """
    if tokenizer is not None:
        Analyzer(tokenizer=tokenizer).describe()  # its own faults are not damage to the files
    segments = {part.segment.bundle.name: part.segment for part in known.parts} if known else {}
    commit = storage.load(folder, reuse=[segment.bundle for segment in segments.values()])
    content = commit.content
    with blaming(commit.folder / layout.MANIFEST):
        weighting = names.restore(content["weighting"]) or own_weighting
        settings = (VectorSettings if content["given_weights"] else Settings).checked(
            Analyzer.restore(content["analyzer"], tokenizer),
            weighting,
            content["fields"] and dict(content["fields"]),
            content["store"],
        )
        settings = replace(
            settings,
            notes={**content.get("notes", {})},
            positions=settings.positions and bool(content.get("positions")),
            sections=settings.sections and bool(content.get("sections")),
        )
        if commit.version == 1:
            snapshot = format1.convert(commit, settings) if postings else format1.documents(commit)
        else:
            snapshot = Snapshot(_load_part(commit, segments, *each) for each in content["segments"])
        state = State(settings, snapshot, content["next_id"], {**content["metadata"]})
        if postings:
            check_agreement(state)
    if weighting is None:
        raise ValueError(
            f"this index's default weighting is your own {content['weighting']['own']}; "
            "pass weighting= to Index.open"
        )
    return state, commit


def reload(folder: str | os.PathLike[str], old: State) -> tuple[State, Commit]:
    """The folder's present state, with the choices that are this process's own."""
    ours = old.settings
    is_users = names.restore(names.describe(ours.weighting)) is None
    at_hand = ours.weighting if is_users or ours.saved_weighting else None
    state, commit = load(folder, ours.analyzer.user_tokenizer, at_hand, old.snapshot)
    local = ours.weighting if ours.saved_weighting else None
    return localised(state, commit, local, ours.threads, ours.cache_bytes), commit


def localised(
    state: State, commit: Commit, weighting: Weighting | None, threads: int | None, cache_bytes: int
) -> State:
    """A loaded state with this process's own choices, which a save does not record."""
    settings = replace(
        state.settings,
        weighting=state.settings.model(weighting),
        saved_weighting=None if weighting is None else commit.content["weighting"],
        threads=threads,
        cache_bytes=cache_bytes,
    )
    return replace(state, settings=settings)


def _load_part(
    commit: Commit, known: dict[str, Segment], name: str, deletions: Any, revision: Any = None
) -> Part:
    segment = known.get(name) or Segment(commit.bundles[name])
    segment = segment.original or segment
    if revision is not None:
        segment = segment.revised(commit.bundles[revision])
    if deletions is None:
        return Part(segment)
    bundle = commit.bundles[deletions]
    with blaming(bundle.path):
        return Part.from_bundle(segment, bundle)


def _has_all_parts(segment: Segment, settings: Settings) -> bool:
    """It may have more, if it was combined with an index that had less."""
    names = map(field_section, range(len(settings.fields or ()) * settings.sections))
    leaves = [segment.sections.get(name) for name in names] or [segment]
    return all(
        leaf
        and leaf.has_positions >= settings.positions
        and (WORDS in leaf.sections) >= settings.keeps_words
        for leaf in leaves
    )


def check_agreement(state: State) -> None:
    segments = [part.segment for part in state.snapshot.parts]
    if len({segment.bundle.name for segment in segments}) < len(segments):
        raise ValueError("a segment is listed twice")
    if state.next_id is not None and not (
        type(state.next_id) is int
        and 0 <= state.next_id < 2**62
        and all(segment.bundle.facts["highest_id"] < state.next_id for segment in segments)
    ):
        raise ValueError("the next id does not follow the others")
    if not all(kind in (*KINDS, UNSET) for kind in state.metadata_kinds.values()):
        raise ValueError("a metadata field is of no known kind")
    is_weighted = isinstance(state.settings, VectorSettings)
    for segment in segments:
        if (
            segment.id_kind is not state.snapshot.id_kind
            or segment.has_texts != state.settings.store
            or segment.is_weighted != is_weighted
            or not _has_all_parts(segment, state.settings)
            or not segment.metadata_kinds.items() <= state.metadata_kinds.items()
        ):
            raise ValueError(f"the segment {segment.bundle.name} belongs to another index")
