"""One step on the contour: the batch's own bowl, and where each batch would have pointed."""

import numpy as np

from gdstudio.core.arrays import Floats
from gdstudio.core.slices import Bowl
from gdstudio.core.step import Step
from gdstudio.gui import theme
from gdstudio.gui.plots.canvas import Canvas
from gdstudio.gui.plots.levels import level_lines
from gdstudio.gui.plots.marks import Dots, Lines, Mark, arrows, joined


def batch_bowl(
    step: Step, held: Floats, pair: tuple[int, int], canvas: Canvas, colour: str
) -> list[Mark]:
    bowl = Bowl.of(step.objective, step.batch, held, pair)
    marks: list[Mark] = [Lines(level_lines(bowl, canvas), colour, 1.2, 0.55)]
    bottom = canvas.pixels(*bowl.bottom)
    if bowl.valley is None:
        return [*marks, Dots(bottom, theme.current().card, 13, "star", colour)]
    # Many lines pass through a single point, so its minimum is a whole valley floor.
    along = bowl.valley * canvas.zoom
    along /= np.hypot(*along)
    middle = bottom[0] + along * (along @ (canvas.rect.center().toTuple() - bottom[0]))
    ends = middle + np.outer([-1, 1], along) * sum(canvas.box[2:])
    return [*marks, Lines(joined(ends), colour, 1.8, dashed=True)]


def gradient_arrows(step: Step, pair: tuple[int, int], canvas: Canvas, colour: str) -> list[Mark]:
    """Downhill arrows. A single row's typical arrow always has the same length on screen, so
    the fan visibly tightens as the batch grows."""

    def downhill(gradients: Floats) -> Floats:
        return np.asarray(-np.atleast_2d(gradients)[:, list(pair)] * canvas.zoom)

    colours, tail = theme.current(), canvas.pixels(*step.before[list(pair)])[0]
    with np.errstate(all="ignore"):  # far into a divergence, or exactly at a perfect fit
        typical = np.hypot(*downhill(step.single_row_gradients).T).mean()
        gain = 0.22 * min(canvas.box[2:]) / typical
    if not 0 < gain < np.inf or np.abs(tail).max() > 1e5:
        return []
    others = downhill(step.other_gradients) * gain
    fan = np.hstack([np.broadcast_to(tail, others.shape), tail + others])
    marks: list[Mark] = [
        Lines(fan, colours.accent, 1, 0.55),
        Dots(tail + others, colours.accent, 4),
    ]
    if not step.run.plan.batches.whole:
        marks.append(Lines(arrows(tail, downhill(step.gradient) * gain), colour, 3))
    return [*marks, Lines(arrows(tail, downhill(step.true_gradient) * gain), colours.text, 2.2)]
