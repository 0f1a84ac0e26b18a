"""The peer for drawing: the same three plots in a matplotlib window of the same size."""

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from matplotlib_figure import Plots
from PySide6.QtWidgets import QApplication


class MatplotlibWindow(Plots):
    """With `blit`, still artists are cached."""

    def __init__(self, x, y, thetas, costs, batch_size, blit):
        self.canvas, self.blit = FigureCanvasQTAgg(Figure()), blit
        super().__init__(self.canvas.figure, x, y, thetas, costs, batch_size, blit)
        self.canvas.setGeometry(0, 0, 1920, 1080)
        self.canvas.show()
        for _ in range(10):
            QApplication.processEvents()
        self.canvas.draw()
        self.backdrop = self.canvas.copy_from_bbox(self.canvas.figure.bbox)

    def show_step(self, step):
        self.go_to(step)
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
