"""Finding the layer orders that keep the rules.

The problem is NP-hard, but on real patterns deduction does nearly all of it. That is done for all pairs at once, round
by round: a rule about creases with two open pairs makes them one variable, and two known pairs over one spot may give
the third. Only the few variables that are left go to a search, with the rules that still speak of them.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ...arrays import Bools, Floats, Ints, batches, components, group, sums
from ...jobs import Job, finish
from . import graphs
from .clauses import Clause, Exhausted, Solver
from .overlaps import BATCH, packed, unpacked
from .rules import FALSE, NO_PAIR, TRUE, Rules

# The contradictions that a search may meet: about a minute's worth.
PATIENCE = 200_000
# How often an order with a cycle is sent back for one without, and how many of its cycles are forbidden each time.
SECOND_THOUGHTS = 12
CYCLES_A_TIME = 8
# The searches that may be spent on narrowing down the panels at fault, and the contradictions in each.
BLAME_SEARCHES = 120
BLAME_PATIENCE = 500


@dataclass(frozen=True, eq=False)
class Deduced:
    meaning: Ints  # for each literal of the rules: TRUE, FALSE, or a literal of the variables that are left
    clauses: list[Clause]

    @property
    def of_pairs(self) -> Ints:
        return self.meaning[2::2]


def order_of(rules: Rules, hints: Floats, number: int = 1) -> Job[tuple[Bools | None, int]]:
    """The order with a `number`, from 1, or else the last; and its number. None if there is no order.

    It tells for each pair whether its first panel is above. The first order follows the `hints` where it can, which
    are positive for yes, and has no cycle if such a one is soon found. Raises `Exhausted` at the search's limit.
    """
    left = yield from deduced(rules)
    if left is None:
        return None, 0
    solver = _solver(left, hints)
    found = yield from _solution(left, solver)
    if found is None:
        return None, 0
    first = chosen = yield from _without_cycles(rules, left, found)
    count = 1
    while count < number and found is not None:
        if not np.array_equal(found, first):
            chosen = found
            count += 1
            yield count / number
        solver.rule_out_last()
        found = yield from _solution(left, solver)
    return chosen, count


def checked(rules: Rules, upper: Ints, lower: Ints) -> Bools | None:
    """The order in which some panels are above others, if that gives every pair and keeps the rules."""
    if np.append(upper, lower).max(initial=0) >= rules.count:
        return None
    literal = rules.above[upper, lower]
    meaning = np.append([TRUE, FALSE], np.full(2 * len(rules.one), NO_PAIR))
    meaning[literal[literal >= 0]] = TRUE
    meaning[literal[literal >= 0] ^ 1] = FALSE
    is_sound = NO_PAIR not in meaning and not (meaning[rules.parities].sum(axis=1) % 2).any()
    if not is_sound or FALSE in _between(rules, meaning[2::2], np.arange(len(rules.one))):
        return None
    return meaning[2::2] == TRUE


def at_fault(rules: Rules) -> Job[Bools]:
    """Few panels that by themselves allow no order. Ever smaller runs of them are left out, while that stays so."""
    chosen = np.ones(rules.count, bool)
    searches = 0
    size = rules.count
    while size > 1 and searches < BLAME_SEARCHES:
        size = min((size + 1) // 2, max(int(chosen.sum()) // 4, 1))
        panels = np.flatnonzero(chosen)
        for start in range(0, len(panels), size)[: BLAME_SEARCHES - searches]:
            chosen[panels[start : start + size]] = False
            chosen[panels[start : start + size]] = not _is_impossible(rules.among(chosen))
            searches += 1
            yield searches / BLAME_SEARCHES
    return chosen


def _is_impossible(rules: Rules) -> bool:
    left = finish(deduced(rules))
    try:
        return left is None or finish(_solver(left, np.zeros(len(rules.one)), BLAME_PATIENCE).solve()) is None
    except Exhausted:
        return False


def deduced(rules: Rules) -> Job[Deduced | None]:
    """None at a contradiction."""
    meaning = np.arange(2 * len(rules.one) + 2)
    parities = rules.parities
    implied = np.empty(0, np.int64)
    while True:
        parities = _simplified(parities)
        is_short = parities[:, 1] <= FALSE
        one, other = np.append(parities[is_short, 2], implied), np.append(parities[is_short, 3], implied * TRUE)
        parities = parities[~is_short]
        if not (one != other).any():
            break
        merged = components(int(meaning.max()) + 1, np.append(one, one ^ 1), np.append(other, other ^ 1))
        if (merged[::2] == merged[1::2]).any():
            return None
        meaning, parities = merged[meaning], merged[parities]
        implied = _between(rules, meaning[2::2], np.flatnonzero(meaning[2::2] > FALSE))
        yield 0.0
    if FALSE in _between(rules, meaning[2::2], np.flatnonzero(meaning[2::2] <= FALSE)):
        return None
    return Deduced(meaning, _parity_clauses(parities) + _cycle_clauses(rules, meaning))


def _simplified(parities: Ints) -> Ints:
    """The same rules, sorted, with TRUE for each variable that comes twice, and only the last literal negated."""
    is_odd = (parities[:, 0] ^ parities[:, 1] ^ parities[:, 2] ^ parities[:, 3]) & 1
    rows = np.sort(parities & ~1, axis=1)
    for column in range(3):
        rows[rows[:, column] == rows[:, column + 1], column : column + 2] = TRUE
    rows.sort(axis=1)
    rows[:, 3] ^= is_odd
    return rows[rows[:, 3] != TRUE]


def _between(rules: Rules, literal: Ints, pairs: Ints) -> Ints:
    """The literals of some pairs that must hold, as a third panel over the same spot is known to lie between."""
    is_above = np.zeros((rules.count, rules.count), bool)
    is_above[rules.one, rules.other] = literal == TRUE
    is_above[rules.other, rules.one] = literal == FALSE
    under, over = packed(is_above), packed(is_above.T)
    one, other, thirds = rules.one[pairs], rules.other[pairs], rules.thirds.take(pairs, axis=0)
    first_is_upper = (under.take(one, axis=0) & over.take(other, axis=0) & thirds).any(axis=1)
    first_is_lower = (over.take(one, axis=0) & under.take(other, axis=0) & thirds).any(axis=1)
    return np.append(literal[pairs[first_is_upper]], literal[pairs[first_is_lower]] ^ 1)


def _parity_clauses(parities: Ints) -> list[Clause]:
    """Each way for an odd number of literals to be false is forbidden."""
    ways = np.array([own for own in product((0, 1), repeat=4) if sum(own) % 2])
    return _listed((parities[:, None] ^ ways).reshape(-1, 4))


def _cycle_clauses(rules: Rules, meaning: Ints) -> list[Clause]:
    """For each three panels over one spot with two open pairs, or three."""
    pairs = np.flatnonzero(meaning[2::2] > FALSE)
    is_open = np.zeros((rules.count, rules.count), bool)
    is_open[rules.one[pairs], rules.other[pairs]] = is_open[rules.other[pairs], rules.one[pairs]] = True
    open_with = packed(is_open)
    found: list[Ints] = [np.empty((0, 3), np.int64)]
    for part in batches(np.full(len(pairs), rules.count), 8 * BATCH):
        one, other = rules.one[pairs[part]], rules.other[pairs[part]]
        thirds = unpacked(rules.thirds[pairs[part]] & (open_with[one] | open_with[other]), rules.count)
        place, third = np.nonzero(thirds)
        one, other = one[place], other[place]
        rings = meaning[np.array([rules.above[one, other], rules.above[other, third], rules.above[third, one]])]
        # The three may be neither all true nor all false. Mostly two are the same variable, and that is plain.
        rings = rings[:, ((rings ^ np.roll(rings, 1, axis=0)) != 1).all(axis=0)].T
        found.append(rings[_distinct(rings, len(meaning))])
    rings = np.vstack(found)
    return _listed(np.vstack([rings, rings ^ 1]))


def _distinct(rows: Ints, limit: int) -> Ints:
    return group(np.column_stack([rows[:, 0] * limit + rows[:, 1], rows[:, 2]]))[1]


def _listed(rows: Ints) -> list[Clause]:
    """The distinct clauses that do not hold anyway, without literals that are FALSE or come twice."""
    rows = np.sort(rows[(rows != TRUE).all(axis=1)], axis=1)
    rows[:, :-1][rows[:, :-1] == rows[:, 1:]] = FALSE
    rows.sort(axis=1)
    rows = rows[group(rows)[1]]
    unused = (rows == FALSE).sum(axis=1)
    return [clause for skipped in range(rows.shape[1] + 1) for clause in rows[unused == skipped, skipped:].tolist()]


def _solver(left: Deduced, hints: Floats, patience: int | None = None) -> Solver:
    literal = left.of_pairs
    votes = sums(literal >> 1, hints * (1 - 2 * (literal & 1)), int(left.meaning.max()) // 2 + 1)
    preferred = 2 * np.arange(len(votes)) + (votes < 0)
    return Solver(preferred.tolist(), [[TRUE], *map(list, left.clauses)], patience or PATIENCE)


def _solution(left: Deduced, solver: Solver) -> Job[Bools | None]:
    holds = yield from solver.solve()
    return None if holds is None else np.array(holds)[left.of_pairs]


def _without_cycles(rules: Rules, left: Deduced, order: Bools) -> Job[Bools]:
    """An order whose panels need not bend, if forbidding its cycles soon leads to one. Else the same order."""
    if not (left.of_pairs > FALSE).any():
        return order
    found = order
    solver = None
    for _ in range(SECOND_THOUGHTS):
        upper, lower = (rules.layer[own] for own in rules.sorted(found))
        pairs = np.flatnonzero(graphs.on_cycles(rules.count, upper, lower))
        if not len(pairs):
            return found
        literal = left.of_pairs[pairs] ^ ~found[pairs]
        free = np.unique(literal, return_index=True)[1][int(TRUE in literal) :]
        solver = solver or _solver(left, np.where(order, 1.0, -1.0))
        for edge in free[:: len(free) // CYCLES_A_TIME + 1].tolist():
            solver.add(sorted({*(literal[graphs.short_cycle(upper[pairs], lower[pairs], edge)] ^ 1).tolist()}))
        if not len(free) or (found := (yield from _solution(left, solver))) is None:
            break
    return order
