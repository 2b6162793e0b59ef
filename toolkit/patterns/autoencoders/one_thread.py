"""Small matrices gain nothing from threads that spin, and lose tenfold when Neo4j wants the same cores."""

from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401 - the controller finds only libraries that are loaded
import torch
from threadpoolctl import ThreadpoolController

_libraries = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with _libraries.limit(limits=1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(usual)
