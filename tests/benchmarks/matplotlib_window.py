"""The peer for drawing: the same three plots in a matplotlib window of the same size."""

import numpy as np
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtWidgets import QApplication


class MatplotlibWindow:
    """Artists are made once and only their data change. With `blit`, still ones are cached."""

    def __init__(self, x, y, thetas, costs, batch_size, blit):
        self.x, self.y, self.thetas, self.costs = x, y, thetas, costs
        self.batch_size, self.blit = batch_size, blit
        self.canvas = FigureCanvasQTAgg(Figure())
        axes = self.canvas.figure.subplot_mosaic("AB;CC")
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
        self.canvas.setGeometry(0, 0, 1920, 1080)
        self.canvas.show()
        for _ in range(10):
            QApplication.processEvents()
        self.canvas.draw()
        self.backdrop = self.canvas.copy_from_bbox(self.canvas.figure.bbox)

    def show_step(self, step):
        fit, batch, path, loss = self.moving
        intercept, slope = self.thetas[step]
        rows = (step * self.batch_size + np.arange(self.batch_size)) % len(self.x)
        fit.set_data([0, 2], [intercept, intercept + 2 * slope])
        batch.set_data(self.x[rows], self.y[rows])
        path.set_data(*self.thetas[: step + 1].T)
        loss.set_data(np.arange(step + 1), self.costs[: step + 1])
        if self.blit:
            self.canvas.restore_region(self.backdrop)
            for artist in self.moving:
                artist.axes.draw_artist(artist)
            self.canvas.blit(self.canvas.figure.bbox)
        else:
            self.canvas.draw()
        QApplication.processEvents()

    def close(self):
        self.canvas.close()
