"""The peer for pictures: the same three plots in matplotlib.

Run as a script, it is the peer for the command line:  matplotlib_figure.py OUT ROWS BATCH EPOCHS
"""

import sys

import numpy as np
import textbook_loop
from matplotlib.figure import Figure


class Plots:
    """Artists are made once and only their data change."""

    def __init__(self, figure, x, y, thetas, costs, batch_size, blit=False):
        self.x, self.y, self.thetas, self.costs = x, y, thetas, costs
        self.batch_size = batch_size
        axes = figure.subplot_mosaic("AB;CC")
        data, contour, loss = axes["A"], axes["B"], axes["C"]
        design = np.column_stack([np.ones(len(x)), x])
        best = np.linalg.lstsq(design, y)[0]
        data.plot(x, y, ".", color="grey")
        data.plot([0, 2], best[0] + best[1] * np.array([0, 2]), "k--")
        grid = np.stack(np.meshgrid(*(np.linspace(b - 7, b + 7, 100) for b in best)), axis=-1)
        heights = np.einsum("...i,ij,...j", grid - best, design.T @ design, grid - best)
        contour.contourf(grid[..., 0], grid[..., 1], np.sqrt(heights), 12, cmap="Blues")
        contour.plot(*best, "k*")
        loss.axhline(costs.min(), color="k", linestyle="--")
        loss.set(xlim=(0, len(costs)), ylim=(0, costs[0]), xlabel="Iteration", ylabel="Cost")
        data.set(xlabel="x", ylabel="y")
        contour.set(xlabel="θ0", ylabel="θ1")
        self.moving = [
            plot.plot([], [], style, linewidth=2, animated=blit)[0]
            for plot, style in ((data, "-"), (data, "o"), (contour, "-"), (loss, "-"))
        ]

    def go_to(self, step):
        fit, batch, path, loss = self.moving
        intercept, slope = self.thetas[step]
        rows = (step * self.batch_size + np.arange(self.batch_size)) % len(self.x)
        fit.set_data([0, 2], [intercept, intercept + 2 * slope])
        batch.set_data(self.x[rows], self.y[rows])
        path.set_data(*self.thetas[: step + 1].T)
        loss.set_data(np.arange(step + 1), self.costs[: step + 1])


def save(path, *run):
    figure = Figure((40 / 3, 7.5), 144)
    plots = Plots(figure, *run)
    plots.go_to(len(plots.costs) - 1)
    figure.savefig(path)


def animate(path, like, *run):
    """With as many frames as the GIF named `like`, at the same size."""
    from matplotlib.animation import FuncAnimation
    from PIL import Image

    figure = Figure((40 / 3, 7.5), 96)
    plots = Plots(figure, *run)
    with Image.open(like) as other:
        steps = np.geomspace(1, len(plots.costs), other.n_frames).astype(int) - 1
    FuncAnimation(figure, plots.go_to, steps).save(path, "pillow", fps=10)


if __name__ == "__main__":
    rows, batch_size, epochs = map(int, sys.argv[2:])
    data = textbook_loop.make_data(rows)
    save(sys.argv[1], *data, *textbook_loop.descend(*data, 0.1, batch_size, epochs), batch_size)
