"""Audit the first trial's fit on each set, so that the tables rest on certified points."""

from collections.abc import Iterable
from typing import Any

from svmproblems.datasets import Dataset
from verify.audits.verdicts import Audit, Check, Verdict
from verify.experiments import label_noise, ours, trials
from verify.models.dispatch import audit
from verify.reports.record import Section


def section(sets: Iterable[Dataset], plan: trials.TrialPlan) -> Section:
    s3vm, zero_one = [], []
    for dataset in sets:
        s3vm.append(check(dataset.name, "(11)", ours.fitted(trials.split_for(dataset, plan.seed))))
        if "zero-one" in plan.parts:
            split = trials.split_for(dataset, plan.seed, flipped=0.0)
            zero_one.append(check(dataset.name, "(12)", label_noise.fitted(split)))
    by_subject = {
        "The S3VM of Sun and Qu, at our defaults": s3vm,
        "The L0/1-SSVM of Yang and Gao": zero_one,
    }
    return Section(
        title="Audits of the first trial's fits",
        papers=("SQ", "YG") if zero_one else ("SQ",),
        audits=tuple(
            Audit(subject=subject, checks=tuple(checks))
            for subject, checks in by_subject.items()
            if checks
        ),
    )


def check(name: str, equation: str, model: Any) -> Check:
    """A whole audit in one line, whose value is the number of its checks that did not pass."""
    found = audit(model.problem_, model.result_)
    doubts = [each.name for each in found.checks if each.verdict is not Verdict.PASS]
    note = f"not passed: {'; '.join(doubts)}" if doubts else ""
    return Check(f"{name}: {found.grade}", equation, len(doubts), 0, found.verdict, note)
