"""What the paper's models take from PyTorch Geometric, whose import warns of a deprecation that no user can mend."""

import warnings

warnings.filterwarnings("ignore", message=r"`torch\.jit\.script` is deprecated")

from torch_geometric.nn import GAE, GATConv, GCNConv, SAGEConv  # noqa: E402

__all__ = ["GAE", "GATConv", "GCNConv", "SAGEConv"]
