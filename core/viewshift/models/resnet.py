"""ResNet-18 (He et al., 2016) up to its last convolution, then a 1x1 layer down to a few channels."""

from torch import Tensor, nn


def _convolution(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.first = _convolution(inputs, outputs, 3, stride)
        self.second = _convolution(outputs, outputs, 3, 1)
        self.skip = nn.Identity() if (inputs, stride) == (outputs, 1) else _convolution(inputs, outputs, 1, stride)

    def forward(self, features: Tensor) -> Tensor:
        return (self.second(self.first(features).relu_()) + self.skip(features)).relu_()


def resnet18(inputs: int, width: int, outputs: int, size: int) -> nn.Sequential:
    """(N, inputs, size, size) -> (N, outputs, 7, 7).

    At 112 pixels one strided layer replaces the stem and its pooling, and the last stage keeps its resolution.
    """
    layers: list[nn.Module]
    if size == 224:
        layers = [_convolution(inputs, width, 7, 2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
    else:
        layers = [nn.PixelUnshuffle(4), _convolution(16 * inputs, width, 3, 1), nn.ReLU(inplace=True)]
    channels = width
    for times, stride in ((1, 1), (2, 2), (4, 2), (8, 2) if size == 224 else (4, 1)):
        layers += [Block(channels, times * width, stride), Block(times * width, times * width, 1)]
        channels = times * width
    return nn.Sequential(*layers, nn.Conv2d(channels, outputs, 1))
