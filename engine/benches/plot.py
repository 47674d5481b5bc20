"""Bar charts as SVG: each bar is a median, with a dot for each round."""

import statistics
from dataclasses import dataclass
from html import escape

from rig import shown

WIDTH, LABELS, LONGEST, ROW = 720, 230, 410, 26
OURS, OTHERS, INK = "#2f7ed8", "#b4bac2", "#24292f"


@dataclass(frozen=True)
class Bar:
    label: str
    values: list[float]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{INK}" {style}>{escape(words)}</text>'


def bar_charts(charts: dict[str, list[Bar]]) -> str:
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
    frame = f'viewBox="0 0 {WIDTH} {y + 20}" width="{WIDTH}" font-family="sans-serif"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-size="13">'
    paper = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([opening, paper, *shapes, "</svg>\n"])
