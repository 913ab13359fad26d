"""curves.png: the leading charts of a comparison on one sheet."""

import io
import math
from itertools import islice

from PIL import Image

from runner.compare.leaderboard import Leaderboard
from runner.compare.output.parts import overall_parts, problem_parts
from runner.report.charts.png import chart_png

MOST_CHARTS = 12


def curves_png(board: Leaderboard) -> bytes:
    parts = [part for part in overall_parts(board) + problem_parts(board) if not part.is_minor]
    pngs = (chart_png(chart, part.section.title) for part in parts for chart in part.charts())
    charts = [Image.open(io.BytesIO(png)) for png in islice(pngs, MOST_CHARTS)]
    columns = math.ceil(math.sqrt(len(charts)))
    width, height = max(chart.width for chart in charts), max(chart.height for chart in charts)
    sheet = Image.new("RGB", (width * columns, height * math.ceil(len(charts) / columns)), "white")
    for index, chart in enumerate(charts):
        sheet.paste(chart, (index % columns * width, index // columns * height))
    buffer = io.BytesIO()
    sheet.save(buffer, "png", compress_level=2)
    return buffer.getvalue()
