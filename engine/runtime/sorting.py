"""A sort for use inside kernels, which may not allocate."""

from engine.arrays import Floats, Ints
from engine.runtime.compiler import helper


@helper
def sort_pairs(keys: Floats, items: Ints, count: int) -> None:
    """Shell sort of the first `count` pairs by key, then item. A short list gets one insertion pass."""
    gap = 1
    while gap * 9 < count:
        gap = gap * 3 + 1
    while gap > 0:
        for start in range(gap, count):
            key, item, place = keys[start], items[start], start
            while place >= gap and (
                keys[place - gap] > key or (keys[place - gap] == key and items[place - gap] > item)
            ):
                keys[place], items[place] = keys[place - gap], items[place - gap]
                place -= gap
            keys[place], items[place] = key, item
        gap //= 3
