"""Charts as SVG."""

import math
import statistics
from dataclasses import dataclass
from html import escape

from rig import shown

WIDTH, LABELS, LONGEST, ROW = 720, 230, 410, 26
OURS, OTHERS, INK = "#2f7ed8", "#b4bac2", "#24292f"
GRID, LINE_COLOURS, DASHES = "#e1e4e8", [OURS, "#d9730d"], ["none", "5 4"]
# A line chart's size, and the space around it for labels.
CHART_HEIGHT, LEFT, TOP, RIGHT, BOTTOM = 260, 48, 44, 30, 84


@dataclass(frozen=True)
class Bar:
    label: str
    values: list[float]


@dataclass(frozen=True)
class Line:
    """Lines of one subject share a colour, and lines of one measure share their dashes."""

    subject: str
    measure: str
    points: list[tuple[float, float]]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{INK}" {style}>{escape(words)}</text>'


def bar_charts(charts: dict[str, list[Bar]]) -> str:
    """Each bar is a median, with a dot for each round."""
    shapes, y = [], 0
    for title, bars in charts.items():
        y += ROW + 6
        shapes.append(text(12, y, title, 'font-weight="bold"'))
        scale = LONGEST / (max(value for bar in bars for value in bar.values) or 1)
        for bar in bars:
            y += ROW
            middle = statistics.median(bar.values)
            colour = OURS if bar.label.startswith("Parlor") else OTHERS
            size = f'width="{middle * scale:.1f}" height="18"'
            shapes.append(text(LABELS - 8, y, bar.label, 'text-anchor="end"'))
            shapes.append(f'<rect x="{LABELS}" y="{y - 14}" {size} fill="{colour}"/>')
            for value in bar.values:
                x = LABELS + value * scale
                shapes.append(f'<circle cx="{x:.1f}" cy="{y - 5}" r="2" fill="{INK}"/>')
            shapes.append(text(LABELS + max(bar.values) * scale + 10, y, shown(middle)))
    return picture(shapes, y + 20)


def line_charts(charts: dict[str, list[Line]], x_title: str, y_title: str) -> str:
    """Side by side and on the same axes, of which the upright one is logarithmic."""
    lines = [line for some in charts.values() for line in some]
    xs, ys = zip(*(point for line in lines for point in line.points), strict=True)
    x_ticks, y_ticks = linear_ticks(max(xs)), logarithmic_ticks(min(ys), max(ys))
    width, bottom = WIDTH / len(charts) - LEFT - RIGHT, TOP + CHART_HEIGHT
    subjects = list(dict.fromkeys(line.subject for line in lines))
    measures = list(dict.fromkeys(line.measure for line in lines))

    def across(x: float) -> float:
        return LEFT + width * x / x_ticks[-1]

    def down(y: float) -> float:
        return bottom - CHART_HEIGHT * math.log(y / y_ticks[0], y_ticks[-1] / y_ticks[0])

    def stroke(line: Line, points: list[tuple[float, float]]) -> str:
        colour = LINE_COLOURS[subjects.index(line.subject)]
        dashes = DASHES[measures.index(line.measure)]
        dots = (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{colour}"/>' for x, y in points)
        style = f'stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        return polyline(points, style) + "".join(dots)

    shapes = []
    for number, (title, some) in enumerate(charts.items()):
        shapes.append(f'<g transform="translate({number * WIDTH // len(charts)})">')
        shapes.append(text(12, TOP - 18, f"{title}: {y_title}", 'font-weight="bold"'))
        for x in x_ticks:
            shapes.append(polyline([(across(x), TOP), (across(x), bottom)], f'stroke="{GRID}"'))
            shapes.append(text(across(x), bottom + 18, shown(x), 'text-anchor="middle"'))
        for y in y_ticks:
            shapes.append(polyline([(LEFT, down(y)), (LEFT + width, down(y))], f'stroke="{GRID}"'))
            shapes.append(text(LEFT - 8, down(y) + 4, shown(y), 'text-anchor="end"'))
        shapes.append(text(LEFT + width / 2, bottom + 38, x_title, 'text-anchor="middle"'))
        shapes += [stroke(it, [(across(x), down(y)) for x, y in it.points]) for it in some]
        shapes.append("</g>")
    keys = {f"{line.subject}, {line.measure}": line for line in lines}
    for number, (label, line) in enumerate(keys.items()):
        x, y = LEFT + number * (WIDTH - LEFT) / len(keys), bottom + BOTTOM - 20
        shapes += [stroke(line, [(x, y), (x + 32, y)]), text(x + 40, y + 4, label)]
    return picture(shapes, bottom + BOTTOM)


def linear_ticks(most: float) -> list[float]:
    """From 0, in at most five round steps."""
    power = 10.0 ** math.floor(math.log10(most / 5))
    step = next(power * it for it in (1, 2, 5, 10) if most <= 5 * power * it)
    return [step * count for count in range(math.ceil(most / step) + 1)]


def logarithmic_ticks(least: float, most: float) -> list[float]:
    powers = range(math.floor(math.log10(least)), math.floor(math.log10(most)) + 2)
    ticks = [it * 10.0**power for power in powers for it in (1, 2, 5)]
    first, last = max(it for it in ticks if it <= least), min(it for it in ticks if it > most)
    return [it for it in ticks if first <= it <= last]


def polyline(points: list[tuple[float, float]], style: str) -> str:
    corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{corners}" fill="none" {style}/>'


def picture(shapes: list[str], height: int) -> str:
    frame = f'viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" font-family="sans-serif"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-size="13">'
    paper = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([opening, paper, *shapes, "</svg>\n"])
