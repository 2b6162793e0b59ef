"""One autoencoder as the paper builds and trains it."""

import copy
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from moneytrail.patterns.autoencoders.features import FEATURES
from moneytrail.patterns.autoencoders.samples import Samples, best_device
from moneytrail.patterns.paper.geometric import GAE, GATConv, GCNConv, SAGEConv
from moneytrail.runtime.arrays import Floats, Ints

ENCODERS = {"GCN": GCNConv, "SAGE": SAGEConv, "GAT": GATConv}
WIDTHS = (32, 16, 8)
BATCH = 25
PATIENCE = 3
# The paper leaves these open.
DROPOUT = 0.2
RATE = 0.01
WORTH_AN_EPOCH = 1e-3  # the least fall in validation error that resets the patience


class Encoder(nn.Module):
    def __init__(self, kind: str) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(ENCODERS[kind](*pair) for pair in pairwise((len(FEATURES), *WIDTHS)))
        self.between = nn.ModuleList(
            nn.Sequential(nn.BatchNorm1d(width), nn.LeakyReLU(), nn.Dropout(DROPOUT)) for width in WIDTHS[:-1]
        )

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        for convolution, between in zip(self.convolutions, [*self.between, nn.Identity()], strict=True):
            x = between(convolution(x, edge_index))
        return x


@dataclass(frozen=True)
class Lesson:
    """What one pattern's models learn from."""

    training: Samples
    drawn: Ints  # an epoch's samples, as places in `training`
    validation: Samples
    counts: Ints  # the communities that have each validation shape


@dataclass(frozen=True)
class Trained:
    errors: Floats  # on each of the shapes asked for
    epochs: int


def train(kind: str, lesson: Lesson, epochs: int, asked: Samples) -> Trained:
    """Trains until the validation error has stood still for PATIENCE epochs, and scores with the best epoch."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    model = GAE(Encoder(kind)).to(best_device())  # its decoder is the inner product
    optimiser = torch.optim.Adam(model.parameters(), RATE, fused=True)
    best, best_epoch, weights, epoch = np.inf, 0, model.state_dict(), 0
    while epoch < min(epochs, best_epoch + PATIENCE):
        epoch += 1
        model.train()
        order = rng.permutation(lesson.drawn)
        for start in range(0, len(order), BATCH):
            optimiser.zero_grad()
            torch.autograd.backward(_errors(model, lesson.training.take(order[start : start + BATCH]), rng).mean())
            optimiser.step()
        error = np.average(_evaluate(model, lesson.validation), weights=lesson.counts)
        if error < best - WORTH_AN_EPOCH:
            best, best_epoch, weights = error, epoch, copy.deepcopy(model.state_dict())
    model.load_state_dict(weights)
    return Trained(_evaluate(model, asked), epoch)


@torch.no_grad()
def _evaluate(model: GAE, samples: Samples) -> Floats:
    model.eval()
    rng = np.random.default_rng(0)  # every epoch and model meets the same pairs
    return np.concatenate([_errors(model, part, rng).cpu().numpy() for part in samples.parts()], dtype=np.float64)


def _errors(model: GAE, samples: Samples, rng: np.random.Generator) -> Tensor:
    """Each shape's cross-entropy on its edges plus that on a sample of its absent pairs."""
    batch = samples.batch(next(model.parameters()))
    code = model.encode(batch.features.log1p(), batch.edge_index)
    error: Tensor = code.new_zeros(len(samples))
    for pairs, sign in ((batch.edge_index, -1), (torch.from_numpy(absent_pairs(samples, rng)).to(code.device), 1)):
        owner = batch.owner[pairs[0]]
        losses = nn.functional.softplus(sign * model.decode(code, pairs, sigmoid=False))
        error = error + batch.total(losses, owner) / batch.total(torch.ones_like(losses), owner).clamp(min=1)
    return error


def absent_pairs(samples: Samples, rng: np.random.Generator) -> Ints:
    """Pairs without an edge, each within one shape. PyTorch Geometric's own sampler pairs nodes across the batch."""
    union = samples.union
    owner, nodes = np.repeat(np.arange(len(samples)), 2 * union.edges), len(union.owner)
    pairs = union.first[owner] + rng.integers(0, union.sizes[owner], (2, len(owner)))
    taken = np.isin(pairs[0] * nodes + pairs[1], union.source * nodes + union.target)
    return np.ascontiguousarray(pairs[:, ~taken & (pairs[0] != pairs[1])])
