"""Results as Markdown tables, written into the marked regions of a page."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from benchmarks import results, suites
from benchmarks.results import Row

FIRST = ("search", "build", "matrix", "small")  # the other suites follow by name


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


def method(suite: str) -> str:
    """The suite's docstring, read without importing the peers that it needs."""
    source = Path(suites.__file__).with_name(f"{suite}.py").read_text(encoding="utf-8")
    return ast.get_docstring(ast.parse(source)) or ""


def section(suite: str, rows: Sequence[Row]) -> str:
    return f"## {suite.capitalize()}\n\n{method(suite)}\n\n{tables(rows)}"


def losses(measured: Mapping[str, Sequence[Row]]) -> str:
    """Every row in which a peer is ahead, worst first."""
    contests = [
        (min(row.ratios.values()), suite, row)
        for suite, rows in measured.items()
        for row in rows
        if row.peers and row.ratios
    ]
    lines = [
        f"- **{figure(lead)}×** [{suite}](#{suite}): {row.job}: {row.input}"
        for lead, suite, row in sorted(contests, key=lambda contest: contest[0])
        if lead < 1
    ]
    summary = f"A peer is ahead in {len(lines)} of the {len(contests)} rows that are contests."
    return "\n".join([summary, "", *lines]).strip()


def machines(records: dict[str, dict]) -> str:
    """A line for each different machine, set of versions and corpus, naming its suites."""
    groups: dict[str, list[str]] = {}
    for suite, record in records.items():
        run, machine = record["run"], record["environment"]
        versions = ", ".join(f"{name} {number}" for name, number in machine["versions"].items())
        line = (
            f"{run['documents']:,} documents{', a quick run' if run['quick'] else ''}; "
            f"{machine['cpu']}, {machine['cores']} cores, {machine['memory_gb']} GB; "
            f"{machine['system']}, Python {machine['python']}, {versions}; {machine['date']}."
        )
        groups.setdefault(line, []).append(f"`{suite}`")
    return "\n".join(f"- {', '.join(names)}: {line}" for line, names in groups.items())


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

    names = _names([FIRST, suites.names()])
    paths = {name: path for name in names if (path := folder / f"{name}.json").exists()}
    if not paths:
        raise FileNotFoundError(f"no results in {folder}: run a suite first")
    measured, records = {}, {}
    for name, path in paths.items():
        measured[name], records[name] = results.read(path)
    chart.draw([row for rows in measured.values() for row in rows], page.with_name("speed.png"))
    regions = {
        "chart": "![termspace's lead over the best peer at each job](speed.png)",
        "contents": " · ".join(f"[{name}](#{name})" for name in measured),
        "losses": losses(measured),
        "suites": "\n\n".join(section(name, rows) for name, rows in measured.items()),
        "machine": machines(records),
    }
    text = page.read_text(encoding="utf-8")
    for region, content in regions.items():
        text = fill(text, region, content)
    page.write_text(text, encoding="utf-8")
