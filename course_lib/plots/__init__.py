"""The course's figures. Each function returns a matplotlib Figure that displays itself."""

from course_lib.plots import style
from course_lib.plots.canvas import figure
from course_lib.plots.charts import bars, histograms, lines
from course_lib.plots.graphs import graph
from course_lib.plots.pictures import class_samples, images, pixel_values, weights
from course_lib.plots.search import search_grid, search_race, search_ranking, search_scatter
from course_lib.plots.training import compare, confusions, curves

__all__ = [
    "bars",
    "class_samples",
    "compare",
    "confusions",
    "curves",
    "figure",
    "graph",
    "histograms",
    "images",
    "lines",
    "pixel_values",
    "search_grid",
    "search_race",
    "search_ranking",
    "search_scatter",
    "style",
    "weights",
]
