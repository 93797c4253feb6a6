"""The pictures of the lesson and the reports, as matplotlib Figures. Nothing here uses pyplot.

Each function draws on `ax`, or on a new figure, and returns the figure. Series differ in line
style, marker or hatching as well as in colour, and names are shown as they are written.
"""

from svmproblems.quadric import Quadric, is_nonzero
from verify.plots.canvas import panels, save, svg
from verify.plots.coefficients import sparsity
from verify.plots.fits import fit, picture
from verify.plots.series import Timing, curves, descent, residuals, timings
from verify.plots.surfaces import boundary, surface

__all__ = [
    "Quadric",
    "Timing",
    "boundary",
    "curves",
    "descent",
    "fit",
    "is_nonzero",
    "panels",
    "picture",
    "residuals",
    "save",
    "sparsity",
    "surface",
    "svg",
    "timings",
]
