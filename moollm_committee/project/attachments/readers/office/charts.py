"""Gives the figures that a chart was last drawn from, as a table."""

from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from moollm_committee.project.attachments.readers.office.cells import shown_number
from moollm_committee.project.attachments.readers.writing import table_row, unread
from moollm_committee.text import one_line


def chart_lines(chart: Element, description: str) -> Iterator[str]:
    title = _title(chart.find("chart/title")) or one_line(description)
    rows, heading = [], None
    for number, series in enumerate(chart.iter("ser"), 1):
        if not (values := _points(series, "val", "yVal")):
            continue
        labels = _points(series, "cat", "xVal")
        places = sorted(labels.keys() | values.keys())
        if labels and heading != (labels, places):
            heading = (labels, places)
            rows.append(table_row(["Series", *(labels.get(n, "") for n in places)]))
        name = series.findtext("tx//v") or f"Series {number}"
        rows.append(table_row([name, *(values.get(n, "") for n in places)]))
        if sizes := _points(series, "bubbleSize"):
            rows.append(table_row([f"{name}, size", *(sizes.get(n, "") for n in places)]))
    if not rows:
        yield unread("chart", title)
        return
    yield f"Chart: {title}" if title else "Chart"
    if axes := ", ".join(filter(None, map(_title, chart.iterfind("chart/plotArea/*/title")))):
        yield f"Axes: {axes}"
    yield from rows


def _title(title: Element | None) -> str:
    words = () if title is None else (it.text or "" for it in title.iter() if it.tag in ("t", "v"))
    return one_line("".join(words))


def _points(series: Element, *tags: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for source in (child for child in series if child.tag in tags):
        number_format = source.findtext(".//formatCode")
        for point in source.iter("pt"):
            place, text = int(point.get("idx", 0)), point.findtext("v", "")
            if number_format:
                with suppress(ValueError, OverflowError):  # Such as #N/A.
                    text = shown_number(float(text), number_format)
            # Categories in several levels come innermost first.
            points[place] = f"{text} {points[place]}" if place in points else text
    return points
