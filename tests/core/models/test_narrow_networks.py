"""Narrow networks train on any CPU. oneDNN's kernels can corrupt memory on them: see `resnet.Projection`."""

import os
import subprocess
import sys

import pytest
import torch
from torch.nn.functional import conv2d

from viewshift.models.cross_view.resnet import Projection

# oneDNN has no double precision, so the expected gradients come from other kernels.
COMPARE_GRADIENTS = """
import torch
from viewshift.models.cross_view.resnet import resnet18

torch.manual_seed(0)
for threads in (1, 3):
    torch.set_num_threads(threads)
    for width in (1, 2, 3, 4, 7, 8, 12, 15, 16, 17):
        for layer in resnet18(1, width, 4, 224).modules():
            if isinstance(layer, torch.nn.Conv2d) and layer.kernel_size == (1, 1):
                features = torch.randn(4, layer.in_channels, 28, 28).contiguous(memory_format=torch.channels_last)
                (found,) = torch.autograd.grad(layer(features).square().sum(), layer.weight)
                (expected,) = torch.autograd.grad(layer.double()(features.double()).square().sum(), layer.weight)
                assert (found - expected).abs().max() < 1e-3 * expected.abs().max(), (threads, width, layer)
"""


@pytest.mark.parametrize("instructions", ["AVX2", "ALL"])
def test_narrow_convolutions_get_right_gradients_with_and_without_avx512(instructions):
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}
    command = [sys.executable, "-c", COMPARE_GRADIENTS]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("channels", [3, 16])
@pytest.mark.parametrize("side", [7, 8])
def test_a_projection_is_a_strided_convolution_and_stays_channels_last(channels, side):
    layer = Projection(channels, 8, 2)
    features = torch.randn(2, channels, side, side, generator=torch.Generator().manual_seed(0))
    result = layer(features.contiguous(memory_format=torch.channels_last))
    assert torch.allclose(result, conv2d(features, layer.weight, stride=2), atol=1e-5)
    assert result.is_contiguous(memory_format=torch.channels_last)
