"""Noisy points along a known line."""

from dataclasses import dataclass, fields

from gdstudio.core import randomness
from gdstudio.core.dataset import Dataset
from gdstudio.core.settings import Settings


@dataclass(frozen=True)
class Recipe:
    """The settings that decide generated data. Equal recipes give equal points."""

    seed: int
    points: int
    noise: float
    intercept: float
    slope: float
    x_min: float
    x_max: float
    outliers: int

    @classmethod
    def of(cls, settings: Settings) -> "Recipe":
        return cls(*(getattr(settings, each.name) for each in fields(cls)))

    def generate(self) -> Dataset:
        random = randomness.for_data(self.seed)
        width = self.x_max - self.x_min
        x = self.x_min + width * random.rand(self.points)
        # Noise only scales the draws, so the points glide as it changes.
        y = self.intercept + self.slope * x + self.noise * random.randn(self.points)
        height = abs(self.slope) * width + 4 * self.noise or 1.0
        y[: self.outliers] += height * (1 + randomness.for_outliers(self.seed).rand(self.outliers))
        return Dataset(x[:, None], y)
