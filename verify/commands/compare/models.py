"""What runs on which rows: everything on all of them, or the slow solvers on a sample."""

from dataclasses import replace

import numpy as np

from svmproblems.datasets import Split
from verify.commands import options
from verify.commands.compare import limits, sample
from verify.commands.compare.job import Compared, Comparison
from verify.commands.compare.s3vm import compare_s3vm
from verify.commands.compare.zero_one import compare_zero_one


def s3vm(job: Comparison) -> list[Compared]:
    """All rows come first. A limit that the user sets for sGS-ADMM is meant for all rows."""
    arguments = job.arguments
    problem = options.s3vm_problem(arguments, job.split)
    if not limits.is_large(problem) or arguments.sgs_max_iterations or arguments.sgs_time_limit:
        return [compare_s3vm(problem, job, exact=arguments.exact)]
    part = sample.sampled(job.split, problem.surface, arguments.seed)
    on_part = compare_s3vm(
        options.s3vm_problem(arguments, part), replace(job, split=part, proof=None)
    )
    asked = bool(arguments.time_limit)
    whole = compare_s3vm(problem, job, with_sgs=False, cross_check=asked, exact=arguments.exact)
    name = sample.named(part, job.split, arguments.seed)
    solvers = "sGS-ADMM and CVXPY" if arguments.time_limit is None else "sGS-ADMM"
    caveat = f"S3VM: {solvers} ran on {name}. The fast solver is judged on all the data too."
    return [whole, _of_sample(on_part, caveat)]


def zero_one(job: Comparison) -> list[Compared]:
    arguments, data = job.arguments, job.split.dataset
    problem = options.zero_one_problem(arguments, data)
    if not limits.is_large(problem) or arguments.l01_max_iterations:
        return [compare_zero_one(problem, job, exact=arguments.exact)]
    known = np.flatnonzero(data.y)
    supervised = Split(data, known, known[:0])
    part = sample.sampled(supervised, "linear", arguments.seed)
    on_part = compare_zero_one(
        options.zero_one_problem(arguments, part.dataset), replace(job, split=part, proof=None)
    )
    asked = bool(arguments.time_limit)
    whole = compare_zero_one(
        problem, job, sample_follows=True, cross_check=asked, exact=arguments.exact
    )
    name = sample.named(part, supervised, arguments.seed)
    solvers = "CVXPY" if arguments.time_limit is None else "a second comparison"
    caveat = (
        f"{whole.section.title}: {solvers} ran on {name}. Our solver is judged on all the data too."
    )
    return [whole, _of_sample(on_part, caveat)]


def _of_sample(found: Compared, caveat: str) -> Compared:
    """The sample's surface is not drawn: it is not the answer, and may lack columns."""
    section = replace(found.section, title=f"{found.section.title}, on the sample", surface=None)
    return found._replace(section=section, caveats=(caveat,))
