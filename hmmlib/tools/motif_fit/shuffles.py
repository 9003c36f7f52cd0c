"""Shuffles that keep each block's counts of k-mers.

A block is a walk on the graph whose vertices are contexts of `order` bases, and its shuffles are the walks
from the same start that use the same edges. The last exits from the vertices of such a walk form a tree
towards its end. So a uniform tree (Wilson's algorithm), and then the other exits in a uniform order, give a
uniform shuffle. In coding DNA a vertex is a context at one of the three places in a codon.
"""

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.runs import Bytes, Integers


@kernel
def shuffles(
    codes: Bytes,
    starts: Integers,
    ends: Integers,
    order: int,
    period: int,
    count: int,
    rng: np.random.Generator,
) -> Bytes:
    """`count` rows like `codes`, with every block shuffled. A k-mer moves by a multiple of `period`."""
    rows, room = np.empty((count, len(codes)), np.uint8), (ends - starts).max() + 2
    for row in rows:
        for x in range(len(codes)):
            row[x] = codes[x]
    numbers, walk = np.full(4**order * period, -1, np.int32), np.empty(room, np.uint32)
    firsts, nexts, edges = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.uint32)
    for start, end in zip(starts, ends):  # noqa: B905
        steps = end - start - order
        if steps < 2:
            continue
        vertices = _number_contexts(codes[start:end], order, period, numbers, walk)
        # The edges that leave vertex v are edges[firsts[v]:firsts[v + 1]], each as 4 * its target + its base.
        firsts[: vertices + 1] = 0
        for i in range(steps):
            firsts[walk[i] + 1] += 1
        for vertex in range(vertices):
            nexts[vertex] = firsts[vertex]
            firsts[vertex + 1] += firsts[vertex]
        for i in range(steps):
            edges[nexts[walk[i]]] = 4 * walk[i + 1] + codes[start + order + i]
            nexts[walk[i]] += 1
        for row in rows:
            _order_exits(edges, firsts, nexts, vertices, walk[steps], rng)
            context, target = np.uint32(0), row[start + order : end]
            for i in range(steps):
                edge = edges[nexts[context]]
                nexts[context] += 1
                target[i], context = edge & 3, np.uint32(edge >> 2)
    return rows


@kernel
def _number_contexts(
    block: Bytes, order: int, period: int, numbers: NDArray[np.int32], walk: NDArray[np.uint32]
) -> int:
    """Write the block's `walk`, with its contexts numbered as they appear, and return how many there are."""
    vertices, last = 0, 4**order - 1
    for clearing in False, True:
        context = phase = 0
        for i in range(len(block) + 1):
            key, phase = context * period + phase, phase + 1 if phase + 1 < period else 0
            if clearing:
                numbers[key] = -1
            elif i >= order:
                if numbers[key] < 0:
                    numbers[key], vertices = vertices, vertices + 1
                walk[i - order] = numbers[key]
            if i < len(block):
                context = (4 * context + block[i]) & last
    return vertices


@kernel
def _order_exits(
    edges: NDArray[np.uint32],
    firsts: NDArray[np.uint32],
    nexts: NDArray[np.uint32],
    vertices: int,
    root: int,
    rng: np.random.Generator,
) -> None:
    """Put each vertex's edges in the order of a uniform walk to `root`, and point `nexts` at the first."""
    nexts[:vertices] = 0  # for now, whether a vertex is in the tree
    nexts[root] = 1
    for leaf in range(vertices):
        vertex = leaf
        while not nexts[vertex]:
            last = firsts[vertex + 1] - 1
            drawn = firsts[vertex] + int(rng.random() * (firsts[vertex + 1] - firsts[vertex]))
            edges[drawn], edges[last] = edges[last], edges[drawn]
            vertex = edges[last] // 4
        vertex = leaf
        while not nexts[vertex]:
            nexts[vertex], vertex = 1, edges[firsts[vertex + 1] - 1] // 4
    for vertex in range(vertices):
        first, end = np.int64(firsts[vertex]), np.int64(firsts[vertex + 1])
        free = edges[first : end if vertex == root else end - 1]
        fraction = 0.0
        for i in range(len(free) - 1, 0, -1):
            if i % 4 == 0 or i == len(free) - 1:  # One draw has digits enough for four swaps.
                fraction = rng.random()
            fraction *= i + 1
            drawn = min(int(fraction), i)
            fraction -= drawn
            free[i], free[drawn] = free[drawn], free[i]
        nexts[vertex] = first
