"""Numba, for the loops that will not vectorise."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

from numba import njit

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    return cast(Callable[Arguments, Result], njit(cache=True, nogil=True, error_model="numpy")(function))
