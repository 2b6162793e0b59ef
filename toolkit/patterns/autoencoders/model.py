"""The models that label communities: one graph autoencoder a pattern, with a directed decoder."""

from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from moneytrail.patterns.autoencoders.samples import Batch, Samples, best_device
from moneytrail.patterns.shapes import PATTERNS
from moneytrail.runtime.arrays import Floats
from moneytrail.runtime.files import replacing

INPUTS = 18
WIDTHS = (16, 16)  # wider or deeper encoders are slower and no more accurate
ROLE = 4  # an account's code is this many numbers as a sender, and as many as a receiver


def scaled(batch: Batch) -> Tensor:
    """Each of the nine features twice: by itself and against its shape.

    Every column levels off as shapes grow, so a community of 100,000 accounts looks like one of a few hundred.
    """
    receives, sends, closeness, betweenness, harmonic, second, laplacian, constraint, mutual = batch.features.unbind(1)
    size, edges = batch.sizes[batch.owner], batch.edges[batch.owner].clamp(min=1)
    degree = receives + sends
    compared = torch.stack([degree, closeness, betweenness, harmonic, laplacian], 1)
    owner = batch.owner[:, None].expand_as(compared)
    highest = torch.full_like(compared[: len(batch.sizes)], 1e-12).scatter_reduce(0, owner, compared, "amax")
    highest = highest[batch.owner]
    spread = second / size / highest[:, 0].sqrt()
    counts = torch.stack([receives, sends, closeness * (size - 1), betweenness * size, harmonic, spread], 1)
    shares = torch.stack(
        [receives / edges, sends / edges, laplacian, constraint, mutual, (sends == 2) * 1.0, 4 / size], 1
    )
    return 4 * torch.cat([counts / (counts + 2), compared / highest, shares], 1) - 1


class DirectedLayer(nn.Module):
    """Hears from an account's payers and payees apart, and from its community as a whole."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.near = nn.Linear(3 * inputs, outputs)
        self.far = nn.Linear(2 * inputs, outputs, bias=False)
        self.norm = nn.LayerNorm(outputs)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        payer, payee = batch.edge_index
        sums = [
            torch.zeros_like(x).index_add(0, to, x.index_select(0, of)) for of, to in ((payer, payee), (payee, payer))
        ]
        degrees = (torch.bincount(end, minlength=len(x)).clamp(min=1)[:, None] for end in (payee, payer))
        near = torch.cat([x, *map(torch.div, sums, degrees)], 1)
        # The plain mean loses a hub among its counterparties; the mean by squared degree is mostly the hub.
        weight = batch.features[:, :2].sum(1, keepdim=True).square()
        far = [batch.total(x) / batch.sizes[:, None], batch.total(x * weight) / batch.total(weight).clamp(min=1)]
        heard = self.near(near) + self.far(torch.cat(far, 1)).index_select(0, batch.owner)
        return nn.functional.leaky_relu(self.norm(heard), 0.1)


class DirectedEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(DirectedLayer(*pair) for pair in pairwise((INPUTS, *WIDTHS)))
        self.code = nn.Linear(WIDTHS[-1], 2 * ROLE)

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        x = self.layers[0](x, batch)
        for layer in self.layers[1:]:
            x = x + layer(x, batch)
        return torch.tanh(self.code(x) / 2)


class DirectedDecoder(nn.Module):
    """Rebuilds the edge from i to j as i's sender code times j's receiver code."""

    def forward(self, code: Tensor, edge_index: Tensor) -> Tensor:
        sender, receiver = code.chunk(2, 1)
        return (sender.index_select(0, edge_index[0]) * receiver.index_select(0, edge_index[1])).sum(1)

    def error(self, code: Tensor, batch: Batch) -> Tensor:
        """Each shape's mean squared error on its edges plus that on all its other pairs.

        The sum of squares over all pairs is the product of two small Gram matrices. So no pair is sampled and no
        adjacency matrix is built: the cost is linear in the edges.
        """
        sender, receiver = code.chunk(2, 1)
        grams = [batch.total((role[:, :, None] * role[:, None, :]).flatten(1)) for role in (sender, receiver)]
        rebuilt, owner = self(code, batch.edge_index), batch.owner[batch.edge_index[0]]
        loops = batch.total((sender * receiver).sum(1).square())
        invented = (grams[0] * grams[1]).sum(1) - loops - batch.total(rebuilt.square(), owner)
        missed = batch.total((1 - rebuilt).square(), owner)
        absent = batch.sizes * (batch.sizes - 1) - batch.edges
        return torch.where(batch.edges > 0, missed / batch.edges.clamp(min=1), 1) + invented / absent.clamp(min=1)


class Autoencoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.decoder = DirectedEncoder(), DirectedDecoder()

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        """Each shape's reconstruction error."""
        return self.decoder.error(self.encoder(x, batch), batch)


class Autoencoders(nn.Module):
    """Six independent autoencoders, each with the error up to which it knows a shape."""

    def __init__(self) -> None:
        super().__init__()
        self.models = nn.ModuleDict({pattern: Autoencoder() for pattern in PATTERNS})
        self.log_limits = nn.Parameter(torch.full((len(PATTERNS),), -0.5))

    @classmethod
    def load(cls, weights: bytes) -> Self:
        models = cls()
        models.load_state_dict(safetensors.torch.load(weights))
        return models.to(best_device())

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(safetensors.torch.save({name: w.float().cpu() for name, w in self.state_dict().items()}))

    def forward(self, batch: Batch) -> Tensor:
        """Reconstruction errors: a row a shape, a column a pattern."""
        x = scaled(batch)
        return torch.stack([model(x, batch) for model in self.models.values()], 1)

    def calibrated(self, errors: Tensor) -> Tensor:
        """Errors on one scale, where 1 is each model's limit."""
        return errors / self.log_limits.exp()

    @torch.no_grad()
    def errors(self, samples: Samples) -> Floats:
        """Calibrated errors: a row a sample, a column a pattern."""
        rows = [self.calibrated(self(part.batch(self.log_limits))) for part in samples.parts()]
        return np.asarray(torch.cat(rows).cpu().numpy(), np.float64)
