"""Satisfying clauses, by conflict-driven learning.

A literal is 2 x a variable for that it holds, and one more for the opposite. A clause is a list of literals, of which
one must hold. The solver guesses a variable and follows what that forces. At a contradiction it learns a clause that
rules out its cause, and goes back to the guess before which that clause could have been used.
"""

from ...jobs import Job

# Guesses and contradictions between two reports of progress.
REPORT_EVERY = 500

Clause = list[int]


class Exhausted(Exception):
    """The search has met as many contradictions as it may."""


class Solver:
    def __init__(self, preferred: list[int], clauses: list[Clause], patience: int) -> None:
        """Each variable has a `preferred` literal, which is tried first."""
        self._preferred = list(preferred)
        self._patience = patience
        self._contradictions = 0
        self._holds = [False] * (2 * len(preferred))
        self._watching: list[list[Clause]] = [[] for _ in self._holds]  # the clauses that have it first or second
        self._level = [0] * len(preferred)
        self._reason: list[Clause] = [[]] * len(preferred)
        self._trail: list[int] = []  # the literals that hold, in the order in which they came to
        self._guesses: list[int] = []  # their places in the trail
        self._followed = 0
        self._waiting = list(reversed(range(len(preferred))))  # the next to be guessed is last
        self._is_hopeless = False
        for clause in clauses:
            self._take(clause)

    def add(self, clause: Clause) -> None:
        self._go_back(0)
        self._followed = 0
        self._take(clause)

    def rule_out_last(self) -> None:
        """So that the next solution is another."""
        self.add([self._trail[place] ^ 1 for place in self._guesses])

    def solve(self) -> Job[list[bool] | None]:
        """Whether each literal holds, or None if there is no solution."""
        turns = 0
        while not self._is_hopeless:
            turns += 1
            if turns % REPORT_EVERY == 0:
                yield self._contradictions / self._patience
            if broken := self._follow():
                self._learn(broken)
            elif not self._guess():
                return list(self._holds)
        return None

    def _take(self, clause: Clause) -> None:
        if len(clause) > 1:
            self._watching[clause[0]].append(clause)
            self._watching[clause[1]].append(clause)
        elif not clause or self._holds[clause[0] ^ 1]:
            self._is_hopeless = True
        elif not self._holds[clause[0]]:
            self._set(clause[0], clause)

    def _set(self, literal: int, reason: Clause) -> None:
        self._holds[literal] = True
        self._level[literal >> 1] = len(self._guesses)
        self._reason[literal >> 1] = reason
        self._trail.append(literal)

    def _guess(self) -> bool:
        while self._waiting:
            literal = self._preferred[self._waiting.pop()]
            if not (self._holds[literal] or self._holds[literal ^ 1]):
                self._guesses.append(len(self._trail))
                self._set(literal, [])
                return True
        return False

    def _follow(self) -> Clause | None:
        """Set each literal that is the last hope of a clause. Returns a clause that has none left."""
        holds, watching = self._holds, self._watching
        while self._followed < len(self._trail):
            failed = self._trail[self._followed] ^ 1
            self._followed += 1
            clauses, watching[failed] = watching[failed], []
            for place, clause in enumerate(clauses):
                if clause[0] == failed:
                    clause[0], clause[1] = clause[1], failed
                if not holds[clause[0]]:
                    for other in range(2, len(clause)):
                        if not holds[clause[other] ^ 1]:
                            clause[1], clause[other] = clause[other], failed
                            break
                    else:
                        if holds[clause[0] ^ 1]:
                            watching[failed] += clauses[place:]
                            return clause
                        self._set(clause[0], clause)
                watching[clause[1]].append(clause)
        return None

    def _learn(self, broken: Clause) -> None:
        """Trace a contradiction back until one literal of the present guess is left, and forbid that with the rest."""
        self._contradictions += 1
        if not self._guesses:
            self._is_hopeless = True
            return
        if self._contradictions > self._patience:
            raise Exhausted
        seen: set[int] = set()
        earlier: Clause = []
        open_ends = 0
        backward = reversed(self._trail)
        while True:
            for literal in broken:
                if literal >> 1 not in seen and self._level[literal >> 1]:
                    seen.add(literal >> 1)
                    if self._level[literal >> 1] == len(self._guesses):
                        open_ends += 1
                    else:
                        earlier.append(literal)
            cause = next(literal for literal in backward if literal >> 1 in seen)
            open_ends -= 1
            if not open_ends:
                break
            broken = self._reason[cause >> 1]
        earlier.sort(key=lambda literal: -self._level[literal >> 1])
        self._go_back(self._level[earlier[0] >> 1] if earlier else 0)
        self._waiting += sorted(seen)  # what has just made trouble is guessed first
        learnt = [cause ^ 1, *earlier]
        self._take(learnt)
        if earlier:
            self._set(learnt[0], learnt)

    def _go_back(self, level: int) -> None:
        if level < len(self._guesses):
            self._followed = self._guesses[level]
            for literal in reversed(self._trail[self._followed :]):
                self._holds[literal] = False
                self._preferred[literal >> 1] = literal
                self._waiting.append(literal >> 1)
            del self._trail[self._followed :], self._guesses[level:]
