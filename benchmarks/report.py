"""The headline tables, written into the marked regions of a page."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks import suites
from benchmarks.results import Result, Row, by_job, mean_ratios, read, spread
from benchmarks.tables import figure, markdown, measured, table, times

Jobs = dict[str, list[Row]]

# Their rows differ in unit, or have no peer, so they have no mean.
SHOWN_WHOLE = ("Clustering", "Costs at scale", "The sync command", "A keystroke")
LEGEND = """\
A ratio is how many times better termspace is than the best peer, unless its line names another
comparison. Of two figures, the first is under BM25 and the second under `"tfidf"`. A percentage is
the spread of the runs. `python -m benchmarks show benchmarks/results` prints every row."""


def jobs_of(found: Sequence[Result]) -> Jobs:
    """Each table's rows, under a title that names the corpus if the suite ran on several."""
    ran = [result.suite for result in found]
    return {
        job + f": {result.corpus}" * (ran.count(result.suite) > 1): rows
        for result in found
        for job, rows in by_job(result.rows).items()
    }


def _summary(rows: Sequence[Row]) -> tuple[str, str] | None:
    """A table's geometric mean, and what it is a mean of."""
    row = rows[0]
    if means := mean_ratios(rows):
        if len(rows) > 1:
            ratios = [[each.ratios[name] for each in rows] for name in means]
            extent = f"from {times(map(min, ratios))} to {times(map(max, ratios))}"
            return times(means.values()), f"{len(rows)} rows, {extent}"
        if not row.leads:
            return times(means.values()), row.input
        ours = " / ".join(figure(median(runs)) for runs in row.ours.values())
        peer = row.ranked_peers[0]
        theirs = figure(median(row.peers[peer]))
        return times(means.values()), f"{ours} {row.unit}; {peer} {theirs}"
    if row.job.endswith("by weighting"):
        columns = [[median(each.ours[name]) for each in rows] for name in row.ours]
        mean, low, high = (
            " / ".join(figure(of(column)) for column in columns)
            for of in (geometric_mean, min, max)
        )
        return f"{mean} {row.unit}", f"{len(rows)} rows, from {low} to {high}"
    return None


def headlines(jobs: Jobs) -> str:
    lines = []
    for job, rows in jobs.items():
        if summary := _summary(rows):
            typical = median(spread(runs) for row in rows for runs in row.ours.values())
            lines.append([job, *summary, f"{typical:.0%}"])
    return markdown(["", "Geometric mean", "Of", "Median spread"], lines)


def by_corpus(found: Sequence[Result]) -> str:
    """The rows that have no peer, with a column for each corpus."""
    lines: dict[str, dict[str, str]] = {}
    for result in found:
        for row in result.rows:
            if not row.peers:
                line = lines.setdefault(f"{row.job}: {row.input} ({row.unit})", {})
                line[result.corpus] = " / ".join(map(measured, row.ours.values()))
    corpora = [result.corpus for result in found]
    shown = ([label, *(line.get(name, "") for name in corpora)] for label, line in lines.items())
    return markdown(["", *corpora], shown)


def losses(jobs: Jobs) -> str:
    """A line for each table in which a peer is ahead, worst first."""
    lines, contests, lost = [], 0, 0
    for job, rows in jobs.items():
        leads = [(min(row.leads.values()), row) for row in rows if row.leads]
        behind = sorted((each for each in leads if each[0] < 1), key=lambda each: each[0])
        contests, lost = contests + len(leads), lost + len(behind)
        if behind:
            lead, row = behind[0]
            share = f"{len(behind)} of {len(leads)}"
            lines.append((lead, [job, share, times([lead]), row.input, row.ranked_peers[0]]))
    heads = ["", "Rows lost", "Worst", "At", "To"]
    listed = markdown(heads, (line for _, line in sorted(lines))) if lines else ""
    count = f"A peer is ahead in {lost} of the {contests} rows that are contests."
    return f"{count}\n\n{listed}".strip()


def machines(found: Sequence[Result]) -> str:
    """The corpora, and each different machine and set of versions."""
    corpora = {f"*{each.corpus}*, {each.run['documents']:,} documents": 0 for each in found}
    lines = {f"Corpora: {'; '.join(corpora)}.": 0}
    for result in found:
        machine = result.environment
        versions = ", ".join(f"{name} {number}" for name, number in machine["versions"].items())
        line = (
            f"{machine['cpu']}, {machine['cores']} cores, {machine['memory_gb']} GB; "
            f"{machine['system']}, Python {machine['python']}, {versions}; {machine['date']}."
        )
        lines[line] = 0
    return "\n".join(f"- {line}" for line in lines)


def fill(page: str, region: str, content: str) -> str:
    """Replace a marked region's content. A region that the page lacks becomes a new section."""
    start, end = f"<!-- {region} -->", f"<!-- /{region} -->"
    block = f"{start}\n{content}\n{end}"
    pattern = f"{re.escape(start)}.*?{re.escape(end)}"
    page, found = re.subn(pattern, lambda _: block, page, flags=re.DOTALL)
    return page if found else f"{page}\n## {region.replace('_', ' ').capitalize()}\n\n{block}\n"


def publish(found: Sequence[Result], checkout: Path) -> None:
    """Replace the page's figures, its chart and the results files, so that all three agree."""
    from benchmarks import chart

    if missing := set(suites.usual()) - {each.suite for each in found}:
        raise ValueError(f"the page needs these suites too: {', '.join(sorted(missing))}")
    usual = [each for each in found if each.suite in suites.usual()]
    if partial := [f"{each.suite}.{each.corpus}" for each in usual if not each.run["complete"]]:
        raise ValueError(f"the page needs every row and peer, and three runs: {', '.join(partial)}")

    if len(usual) == len(found):  # `scale` is seldom run, so its last figures stay
        earlier = sorted(checkout.glob("benchmarks/results/scale.*.json"))
        found = [*found, *(result for file in earlier for result in read(file))]

    def of(suite: str) -> list[Result]:
        return [result for result in found if result.suite == suite]

    search = dict(sorted(jobs_of(of("search")).items(), key=lambda job: job[1][0].job))
    ten = {job: rows for job, rows in jobs_of(of("cold")).items() if rows[0].peers}
    others = jobs_of([result for result in found if result.suite not in ("search", "cold")])
    whole = {job: rows for job, rows in others.items() if job.startswith(SHOWN_WHOLE)}
    sections = {
        "Searching": f"{headlines(search | ten)}\n\n![Our lead in each workload](speed.png)",
        "Opening, memory and changes": by_corpus(of("cold")),
        "Other jobs": headlines({job: rows for job, rows in others.items() if job not in whole}),
        **{job: table(rows) for job, rows in whole.items()},
        "Losses": losses(search | ten | others),
        "The run": machines(found),
    }
    figures = "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items())
    page, kept = checkout / "docs/benchmarks.md", checkout / "benchmarks/results"
    text = fill(page.read_text(encoding="utf-8"), "figures", f"{LEGEND}\n\n{figures}")
    first = {job: rows for job, rows in search.items() if job.startswith("First pass")}
    chart.draw(first, page.with_name("speed.png"))
    page.write_text(text, encoding="utf-8")
    for file in kept.glob("*.json"):
        file.unlink()
    for result in found:
        result.write(kept)
