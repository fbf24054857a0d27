"""The links of a graph that lie on no ring."""

import numpy as np

from .arrays import Bools, Ints, marked


def are_bridges(count: int, links: Ints) -> Bools:
    """Which of a graph's (N, 2) links lie on no ring.

    Each link that a spanning forest does not need closes a ring with the forest's way between its ends.
    """
    around: list[list[tuple[int, int]]] = [[] for _ in range(count)]
    pairs: list[list[int]] = links.tolist()
    for link, (a, b) in enumerate(pairs):
        around[a].append((b, link))
        around[b].append((a, link))
    above: dict[int, tuple[int, int, int]] = {}  # per node: its depth, its parent, and the link to that
    for root in range(count):
        found = [] if root in above else [root]
        above.setdefault(root, (0, -1, -1))
        for node in found:
            for other, link in around[node]:
                if other not in above:
                    above[other] = (above[node][0] + 1, node, link)
                    found.append(other)
    is_bridge = marked(len(links) + 1, np.array([link for _, _, link in above.values()]))[:-1]
    for a, b in links[~is_bridge].tolist():
        while a != b:
            a, b = (a, b) if above[a][0] >= above[b][0] else (b, a)
            _, a, link = above[a]
            is_bridge[link] = False
    return is_bridge
