"""Trains a UNet that marks the centre of each animal, with the weighted Hausdorff distance."""

import math

import recipe
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import Conv2dNormActivation

PAD = 114
"""The grey around a picture that does not fill the input, in training and in `detmetrics run`."""
POWER = -9
"""Of the generalised mean that stands in for a minimum."""


def convolutions(before: int, after: int) -> nn.Module:
    return nn.Sequential(Conv2dNormActivation(before, after), Conv2dNormActivation(after, after))


class CentroidUNet(nn.Module):
    """Gives a probability map [batch, 1, height, width] and a count [batch]."""

    def __init__(self, width: int, depth: int = 4) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(depth + 1)]
        self.first = convolutions(3, width)
        self.down = nn.ModuleList(convolutions(each, 2 * each) for each in widths[:-1])
        self.up = nn.ModuleList(convolutions(3 * each, each) for each in widths[-2::-1])
        self.map = nn.Conv2d(width, 1, 1)
        # The count is a sum over the deepest features and the map, so it suits any size of picture.
        self.density = nn.Conv2d(widths[-1] + 1, 1, 1)
        nn.init.constant_(self.density.bias, -3)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        levels = [self.first(pictures)]
        for down in self.down:
            levels.append(down(functional.max_pool2d(levels[-1], 2)))
        deepest = features = levels.pop()
        for up in self.up:
            enlarged = functional.interpolate(features, scale_factor=2)
            features = up(torch.cat([enlarged, levels.pop()], dim=1))
        probability = self.map(features).sigmoid()
        coarse = functional.avg_pool2d(probability, 2 ** len(self.down))
        density = functional.softplus(self.density(torch.cat([deepest, coarse], dim=1)))
        return probability, density.sum(dim=(1, 2, 3))


def weighted_hausdorff(probability: Tensor, points: Tensor) -> Tensor:
    """How far a map [height, width] is from points (x, y), in pixels (Ribera et al. 2019).

    The first term punishes probability far from every point, the second a point with none near it.
    """
    height, width = probability.shape
    farthest = math.hypot(height, width)
    if len(points) == 0:
        return farthest * probability.mean()
    rows, columns = (torch.arange(side, device=points.device) + 0.5 for side in (height, width))
    distance = torch.hypot(
        columns - points[:, 0, None, None], rows[:, None] - points[:, 1, None, None]
    )
    stray = (probability * distance.amin(dim=0)).sum() / (probability.sum() + 1e-6)
    weighted = (probability * distance + (1 - probability) * farthest + 1e-6).flatten(1)
    # Logarithms keep the high power within the range of a float.
    missed = ((POWER * weighted.log()).logsumexp(dim=1) - math.log(height * width)) / POWER
    return stray + missed.exp().mean()


def padded(window: Tensor, side: int) -> Tensor:
    height, width = window.shape[1:]
    return functional.pad(window, (0, side - width, 0, side - height), value=PAD / 255)


def main() -> None:
    parser = recipe.argument_parser(__doc__, steps=20_000, batch=8)
    parser.add_argument("--side", type=int, default=256, help="of a window: a multiple of 32")
    parser.add_argument("--width", type=int, default=32, help="channels at full resolution")
    arguments = recipe.start(parser)
    if arguments.side < 32 or arguments.side % 32:
        parser.error("--side must be a multiple of 32")

    def losses(model: nn.Module, batch: list[recipe.Sample]) -> dict[str, Tensor]:
        pictures = torch.stack([padded(window, arguments.side) for window, _, _ in batch])
        maps, counts = model(pictures.contiguous(memory_format=torch.channels_last))
        points = [recipe.centres(boxes) for _, boxes, _ in batch]
        distances = [weighted_hausdorff(*pair) for pair in zip(maps[:, 0], points, strict=True)]
        true_counts = counts.new_tensor([len(each) for each in points])
        return {
            "hausdorff": torch.stack(distances).mean(),
            "count": functional.smooth_l1_loss(counts, true_counts),
        }

    windows = recipe.Windows(arguments.folder, arguments.side)
    model = CentroidUNet(arguments.width)
    recipe.train(model, losses, windows, arguments)
    name = windows.classes[0] if len(windows.classes) == 1 else "animal"
    example = padded(windows[0][0], arguments.side)[None]
    recipe.export(
        model,
        example,
        ["map", "count"],
        arguments.output,
        family="heatmap",
        classes=[name],
        pad=PAD,
    )


if __name__ == "__main__":
    main()
