"""ResNet-18 (He et al., 2016) up to its last convolution, then a 1x1 layer down to a few channels."""

from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, conv2d

_CHANNEL_BLOCK = 16  # oneDNN takes this many channels at a time with AVX-512, and half as many with AVX2


class Projection(nn.Conv2d):
    """The strided 1x1 convolution of a shortcut, safe to train on a CPU with any number of channels.

    For the gradient of such a layer's weights, oneDNN (torch's CPU convolutions) writes past the end of a buffer if
    the input is channels-last and does not fill a block of channels. That crashes, hangs or gives a wrong gradient.
    Dropping the unused pixels first gives the same result through a convolution of stride 1, which is not affected.
    """

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__(inputs, outputs, 1, stride, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        if self.in_channels % _CHANNEL_BLOCK == 0:
            return super().forward(features)
        used = avg_pool2d(features, 1, self.stride)  # unlike a slice, this keeps the gradient channels-last
        return conv2d(used, self.weight)


def _convolution(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs))


class ResidualBlock(nn.Module):
    """A residual block: two 3x3 convolutions, added to their input."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.first = _convolution(inputs, outputs, 3, stride)
        self.second = _convolution(outputs, outputs, 3, 1)
        self.skip: nn.Module = nn.Identity()
        if (inputs, stride) != (outputs, 1):
            self.skip = nn.Sequential(Projection(inputs, outputs, stride), nn.BatchNorm2d(outputs))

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
        layers += [ResidualBlock(channels, times * width, stride), ResidualBlock(times * width, times * width, 1)]
        channels = times * width
    return nn.Sequential(*layers, nn.Conv2d(channels, outputs, 1))
