"""What cameras, hands and the web do to a photo. Every class gets all of it."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from dentalscreen.training.default.library import Pixels

BORDERS = (cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT)


def blur(pixels: Pixels, sigma: float, rng: Generator) -> Pixels:
    """Defocus, shake or smudge, about as badly as a Gaussian blur of `sigma` pixels."""
    kind = rng.random()
    if kind < 0.4:
        return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma))
    if kind < 0.5:
        small = shrink(pixels, min(1, 0.45 / sigma))
        return np.asarray(cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC))
    radius = max(1, round(sigma * (2 if kind < 0.7 else 2.8)))
    kernel = np.zeros((2 * radius + 1,) * 2, np.float32)
    if kind < 0.7:
        cv2.circle(kernel, (radius, radius), radius, 1, -1)
    else:
        angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)], p=[0.2, 0.1, 0.7])
        x, y = round(radius * np.cos(angle)), round(radius * np.sin(angle))
        cv2.line(kernel, (radius - x, radius - y), (radius + x, radius + y), 1)
    return np.asarray(cv2.filter2D(pixels, -1, kernel / kernel.sum()))


def shrink(pixels: Pixels, scale: float) -> Pixels:
    size = [max(2, round(side * scale)) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))


def compress(pixels: Pixels, rng: Generator) -> Pixels:
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96))]
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), quality)
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))


def askew(pixels: Pixels, rng: Generator) -> Pixels:
    """Tilted, closer and off centre."""
    size = pixels.shape[1::-1]
    centre = (size * rng.uniform(0.3, 0.7, 2)).tolist()
    turn = cv2.getRotationMatrix2D(centre, rng.uniform(-45, 45), rng.uniform(0.9, 1.5))
    return np.asarray(cv2.warpAffine(pixels, turn, size, borderMode=int(rng.choice(BORDERS))))


def relight(views: Tensor) -> Tensor:
    """Other light and another sensor for each of [batch, 3, n, n] views, 0 to 255."""
    count = len(views)

    def spread(most: float, channels: int = 1) -> Tensor:
        return (torch.rand(count, channels, 1, 1, device=views.device) * 2 - 1) * most

    def sometimes(share: float) -> Tensor:
        return (torch.rand(count, 1, 1, 1, device=views.device) < share).float()

    light = (views / 255) ** spread(0.25).exp()
    grey = light.mean(1, keepdim=True)
    light = grey + (light - grey) * spread(0.22).exp()
    warm_to_cold = torch.linspace(1, -1, 3, device=views.device).view(1, 3, 1, 1)
    cast = (spread(0.17) * warm_to_cold + spread(0.04, 3)) * sometimes(0.7)
    ramp = torch.linspace(-1, 1, views.shape[-1], device=views.device)
    shadow = (spread(0.3) * ramp + spread(0.3) * ramp[:, None]) * sometimes(0.3)
    exposure = spread(0.2) - spread(0.8).abs() * sometimes(0.3)
    light = light * (cast + exposure).exp() * shadow.exp()

    soft = torch.nn.functional.avg_pool2d(light, 3, 1, 1, count_include_pad=False)
    light = light + (light - soft) * spread(1.2).abs() * sometimes(0.2)
    grain = torch.randn(light.shape[1:], device=views.device)  # One for all: drawing it is slow.
    light = light + grain * spread(0.035) * sometimes(0.3)
    specks = torch.rand_like(grey) < spread(0.02).abs() * sometimes(0.08)
    light = torch.where(specks, torch.rand_like(grey).round(), light)
    return light.clamp(0, 1) * 255
