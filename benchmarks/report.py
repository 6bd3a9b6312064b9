"""Results as Markdown tables, written into the marked regions of a page."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks import results
from benchmarks.results import Row


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:.3g}"


def ratio(value: float | None) -> str:
    if value is None:
        return ""
    return f"{figure(value)}×" if value >= 1 else f"**{figure(value)}× (loss)**"


def _names(mappings: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for mapping in mappings for name in mapping))


def table(job: str, rows: Sequence[Row]) -> str:
    ours, peers = _names(row.our_figures for row in rows), _names(row.peers for row in rows)
    rated = _names(row.ratios for row in rows if row.peers)
    one_unit = len({row.unit for row in rows}) == 1
    lines = [
        [
            rows[0].unit if one_unit else "",
            *(name if name == "termspace" else f"termspace, {name}" for name in ours),
            *peers,
            *("Lead" if len(rated) == 1 else f"Lead, {name}" for name in rated),
        ],
        ["---", *["---:"] * len(ours + peers + rated)],
    ]
    for row in rows:
        lines.append(
            [
                row.input if one_unit else f"{row.input} ({row.unit})",
                *(figure(row.our_figures.get(name)) for name in ours),
                *(figure(row.peers.get(name)) for name in peers),
                *(ratio(row.ratios.get(name)) for name in rated),
            ]
        )
    means = results.mean_ratios(rows)
    if means and one_unit and len(rows) > 2:
        show = ratio if rated else figure
        cells = [show(means.get(name)) for name in rated or ours]
        lines.append(["Geometric mean", *[""] * (len(lines[0]) - 1 - len(cells)), *cells])
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return f"**{job}**\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def tables(rows: Sequence[Row]) -> str:
    return "\n\n".join(table(job, group) for job, group in results.by_job(rows).items())


def machines(records: dict[str, dict]) -> str:
    """A line for each different machine, set of versions and corpus, naming its suites."""
    suites: dict[str, list[str]] = {}
    for suite, record in records.items():
        run, machine = record["run"], record["environment"]
        versions = ", ".join(f"{name} {number}" for name, number in machine["versions"].items())
        line = (
            f"{run['documents']:,} documents{', a quick run' if run['quick'] else ''}; "
            f"{machine['cpu']}, {machine['cores']} cores, {machine['memory_gb']} GB; "
            f"{machine['system']}, Python {machine['python']}, {versions}; {machine['date']}."
        )
        suites.setdefault(line, []).append(f"`{suite}`")
    return "\n".join(f"- {', '.join(names)}: {line}" for line, names in suites.items())


def fill(page: str, region: str, content: str) -> str:
    """Replace a marked region's content. A region that the page lacks becomes a new section."""
    start, end = f"<!-- {region} -->", f"<!-- /{region} -->"
    block = f"{start}\n{content}\n{end}"
    pattern = f"{re.escape(start)}.*?{re.escape(end)}"
    page, found = re.subn(pattern, lambda _: block, page, flags=re.DOTALL)
    return page if found else f"{page}\n## {region.replace('_', ' ').capitalize()}\n\n{block}\n"


def render(folder: Path, page: Path) -> None:
    """Write every result file in the folder into the page, and draw the chart beside it."""
    from benchmarks import chart

    suites = {path.stem: results.read(path) for path in sorted(folder.glob("*.json"))}
    if not suites:
        raise FileNotFoundError(f"no results in {folder}: run a suite first")
    text = page.read_text(encoding="utf-8")
    for suite, (rows, _) in suites.items():
        text = fill(text, suite, tables(rows))
    text = fill(text, "machine", machines({name: record for name, (_, record) in suites.items()}))
    chart.draw([row for rows, _ in suites.values() for row in rows], page.with_name("speed.png"))
    text = fill(text, "chart", "![termspace's lead over the best peer at each job](speed.png)")
    page.write_text(text, encoding="utf-8")
