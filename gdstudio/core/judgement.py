"""Checking a student's steps against a run."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from gdstudio.core.agreement import rows_on_path
from gdstudio.core.any_order import AnyOrder
from gdstudio.core.arrays import CheckIn
from gdstudio.core.attempt import Attempt
from gdstudio.core.explanation import Search, Test
from gdstudio.core.finding import Finding, contrast, either, reading_notes
from gdstudio.core.methods import Method
from gdstudio.core.mistakes import SHUFFLED, Suspect, with_rows
from gdstudio.core.numbers import count
from gdstudio.core.plan import Plan
from gdstudio.core.readings import RightPath, readings
from gdstudio.core.written import Written

_NONE_FITS = "None of the usual mistakes fits."
_UNKNOWN = "Your shuffle cannot be known"
_SET_ORDER = "For a full check, take the rows in order, both in your own work and in the run."
_FIRST_LOOKS = (3, 100)  # rows; most readings fail at once


class _Fit(NamedTuple):
    attempt: Attempt
    method: Method
    rows: int  # how many the method explains

    @property
    def missed(self) -> int:
        return len(self.attempt) - self.rows


def judge(plan: Plan, written: Written, check_in: CheckIn = lambda: None) -> Finding:
    """Compare the rows with the planned run. Raises ValueError if there is nothing to compare."""
    with np.errstate(all="ignore"):  # a student's steps may well overflow
        finding = _Judge(plan, written, check_in).finding()
    return replace(finding, notes=(*written.notes, *reading_notes(finding.attempt), *finding.notes))


class _Judge:
    def __init__(self, plan: Plan, written: Written, check_in: CheckIn) -> None:
        self._readings, self._search = readings(plan, written), Search(check_in)
        self._path = RightPath(plan, max(int(r.steps()[-1]) for r in self._readings), check_in)
        self._shuffles = not plan.batches.whole and plan.settings.order != "in-order"

    def finding(self) -> Finding:
        fits = self._fits()
        last = fits[-1]
        if not last.missed and last.attempt.starts_right:
            # Doubled steps can pass for one row an epoch; the plainer reading then wins.
            plain = fits[0]
            rival = last.attempt.by_epoch > plain.attempt.by_epoch and plain.attempt.starts_right
            if rival and not self._shuffles and (culprits := self._culprits(plain)):
                return self._wrong(plain, culprits)
            return self._right(last)
        begun = [fit for fit in fits if fit.attempt.has_start and fit.attempt.starts_right]
        fits = sorted(begun or fits, key=lambda fit: fit.missed)
        named = next(((f, found) for f in fits if f.missed and (found := self._culprits(f))), None)
        if not fits[0].missed:
            return self._wrong(fits[0], [])
        if self._shuffles:
            return self._under_unknown_shuffle(fits, named)
        if named:
            return self._wrong(*named)
        attempt, method, _ = fits[0]
        if not method.batches.whole and self._is_some_order(attempt):
            return self._wrong(fits[0], [Suspect(SHUFFLED, attempt, method)])
        return self._wrong(fits[0], [])

    def _fits(self) -> list[_Fit]:
        """Each reading in turn, in the run's order of rows or the data's, until one is right."""
        fits = []
        for attempt in self._readings:
            in_order = [with_rows(attempt.method, order="in-order")] * self._shuffles
            for method in (attempt.method, *in_order):
                fits.append(_Fit(attempt, method, self._rows_right(attempt, method)))
                if not fits[-1].missed and attempt.starts_right:
                    return fits
        return fits

    def _rows_right(self, attempt: Attempt, method: Method) -> int:
        for rows in (*(n for n in _FIRST_LOOKS if n < len(attempt)), len(attempt)):
            head = attempt.head(rows)
            same = rows_on_path(head, self._path.at(head)) if method is attempt.method else 0
            right = same if same == rows else max(same, self._search.in_order(head, method))
            if right < rows:
                break
        return right

    def _culprits(self, fit: _Fit, test: Test | None = None) -> list[Suspect]:
        return self._search.culprits(*fit, test or self._search.in_order)

    def _under_unknown_shuffle(
        self, fits: list[_Fit], named: tuple[_Fit, list[Suspect]] | None
    ) -> Finding:
        best, shows_order, test = fits[0], self._search.shows_order, self._search.in_any_order
        if named and shows_order(*named[1][0][1:]):
            return self._wrong(*named)
        # Rows that follow the data's order may rightly leave it when the second epoch begins.
        reshuffled = 1 <= (best.rows - 1) / best.method.batches.per_epoch <= 2
        if (best.method is best.attempt.method or not reshuffled) and shows_order(*best[:2]):
            return self._wrong(best, [])
        attempts = [each for each in self._readings if any(each is fit.attempt for fit in fits)]
        attempts = [each for each in attempts if each.by_epoch == attempts[0].by_epoch]
        possible = [_Fit(each, each.method, test(each, each.method)) for each in attempts]
        fit = min(possible, key=lambda each: (each.missed, not each.attempt.starts_right))
        if named and named[1][0].attempt.starts_right > fit.attempt.starts_right:
            return self._wrong(*named)
        if not fit.missed:
            return self._possible(fit._replace(rows=AnyOrder(*fit[:2]).checkable))
        if named and named[0].attempt.by_epoch == fit.attempt.by_epoch:
            return self._wrong(*named)
        named = next(
            ((f, found) for f in possible if f.missed and (found := self._culprits(f, test))), None
        )
        plan = fit.attempt.plan
        if not named and fit.rows == 1 and len(fit.attempt) - plan.epochs in (0, 1):
            reason = f"These look like one row an epoch. {_UNKNOWN}, so they cannot be replayed."
            return self._finding(fit.attempt, None, reason, notes=(_SET_ORDER,))
        finding = self._wrong(*(named or (fit, [])))
        what = "row of the data" if plan.batches.size == 1 else "batch of these data"
        reason = f"{_UNKNOWN}, but no {what} gives that step."
        if not finding.wrong_row:
            return finding
        if not named:
            return replace(finding, reason=f"{reason} {_NONE_FITS}")
        test_is_sharp = AnyOrder(*fit[:2]).tries_all and not plan.optimizer.memory
        mistake = either([each.mistake for each in named[1]], test_is_sharp)
        return replace(finding, reason=reason, mistake=mistake)

    def _is_some_order(self, attempt: Attempt) -> bool:
        """Whether every step is some batch's, by a test that wrong steps would fail."""
        method, head = attempt.method, attempt.head(_FIRST_LOOKS[-1])
        test = self._search.in_any_order
        controls = (replace(method, move=partial(np.multiply, n)) for n in (-1, 2, 0.5))
        every = AnyOrder(attempt, method)
        return (
            every.tries_all
            and every.checkable == len(attempt)
            and all(test(head, control) < len(head) for control in controls)
            and test(attempt, method) == len(attempt)
        )

    def _possible(self, fit: _Fit) -> Finding:
        attempt, method, rows = fit
        if not attempt.starts_right:
            finding = self._wrong(fit._replace(rows=len(attempt)), [], "")
            return replace(finding, notes=(f"{_UNKNOWN}. {_SET_ORDER}",))
        what = "row" if method.batches.size == 1 else "batch"
        if not fit.missed and self._is_some_order(attempt):
            reason = f"{_UNKNOWN}, but each step is the right one for some {what} of the data."
            notes = "Whether each row is used once an epoch is not checked.", _SET_ORDER
            return self._finding(attempt, True, reason, notes=notes)
        reason = f"{_UNKNOWN}, and these are not the steps of the run's own, or of rows in order."
        if rows > 1:
            steps = "Step 1 is" if rows == 2 else f"Steps 1 to {rows - 1:,} are"
            reason += f" {steps} within what some {what} could give, which proves little."
        return self._finding(attempt, None, reason, notes=(_SET_ORDER,))

    def _right(self, fit: _Fit) -> Finding:
        attempt, method, _ = fit
        path = self._path.at(attempt)
        if (attempt.values == attempt.values[0]).all() and not np.allclose(path, path[0], 1e-9, 0):
            reason = "Your rows have too few digits to show any step. Write more."
            return self._finding(attempt, None, reason)
        reason = f"{count(len(attempt) - 1, 'row')} checked, allowing for your rounding."
        if method is not attempt.method:
            reason += (
                " You take the rows in the data's order and the run shuffles, so paths differ."
            )
        notes = [
            f"You have too few digits to rule out that {mistake}."
            for mistake in self._search.not_ruled_out(attempt, method)[:2]
        ]
        if not np.isfinite(attempt.values).all():
            notes.append("The overflow is no bug: the right steps diverge too.")
        return self._finding(attempt, True, reason, notes=tuple(notes))

    def _wrong(self, fit: _Fit, culprits: list[Suspect], praise: str | None = None) -> Finding:
        attempt, method, row = fit
        mistake = either([each.mistake for each in culprits]) if culprits else None
        if not attempt.starts_right:
            if not any(each.attempt.starts_right for each in culprits):
                step = attempt.steps()[min(row, len(attempt) - 1)]
                then = f" From yours, step {step:,} is wrong too." if fit.missed else praise
                then = " From yours, every step is right." if then is None else then
                mistake = (
                    f"You start from another point than the run.{then} {mistake or ''}".strip()
                )
            return self._finding(
                attempt, False, contrast(attempt, 0, attempt.run_start), 0, mistake
            )
        right = self._path.at(attempt.head(row + 1))
        reason = "The run's rule does not lead there."
        if method is not attempt.method:
            reason = "Taking the rows in the data's order, as you do, does not lead there."
        elif row < len(right):
            reason = contrast(attempt, row, right[row])
        reason += f" {_NONE_FITS}" * (not culprits)
        return self._finding(attempt, False, reason, row, mistake)

    def _finding(
        self,
        attempt: Attempt,
        correct: bool | None,
        reason: str,
        row: int | None = None,
        mistake: str | None = None,
        notes: tuple[str, ...] = (),
    ) -> Finding:
        return Finding(attempt, self._path.at(attempt), correct, reason, row, mistake, notes)
