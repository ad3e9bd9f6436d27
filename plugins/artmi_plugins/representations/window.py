"""Raw samples of a window, reduced by PCA."""

from collections.abc import Callable, Sequence

from artmi_engine import Floats, Projection, Representation, Signal, option


class Window(Representation):
    """The raw samples of a window, reduced by PCA to one size for all lengths, after Silva et al.

    PCA is fitted per speaker and sensor, without labels. The default keeps as many components as
    the paper's shortest window has samples.
    """

    name = "window"
    by_channel = True
    windowed = True
    phrase = "the raw samples of a window, reduced by PCA to {components} components a coordinate"
    fitted_type = Projection
    one_unit = True

    window_ms: float = option(20.0, "Length of the window", gt=0, le=2000)
    step_ms: float = option(5.0, "Spacing of the window's points, whatever the rate", ge=1, le=2000)
    components: int = option(4, "Components kept for each coordinate; 0 turns PCA off", ge=0)

    def feature_names(self, source: str, channels: Sequence[str], count: int) -> list[str]:
        if self.components:
            return [f"{source}_component_{i}" for i in range(count)]
        return [f"{own}_sample_{i}" for own in channels for i in range(count // len(channels))]

    def extract(self, signal: Signal, times: Floats) -> Floats:
        points = max(1, round(self.window_ms / self.step_ms))
        return signal.windows(times, self.window_ms / 1000, points).reshape(len(times), -1)

    def fit(self, features: Floats, channels: int) -> Callable[[Floats], Floats] | None:
        return Projection.fit(features, self.components * channels) if self.components else None
