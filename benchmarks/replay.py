"""python -m benchmarks.replay: seconds to replay 20 iterations of a dense lasso."""

import time

import numpy as np

import verify
from examples.gallery import faults, lasso


def main() -> None:
    replay = verify.replay  # the imports are not timed
    print("variables  rows   solver            verdict  wall s  CPU s")
    for rows, n in ((300, 200), (500, 2000), (3000, 2000)):
        data = lasso.data(np.random.default_rng(0), rows, n)
        start = dict.fromkeys("xzu", np.zeros(n))
        for solve in (lasso.solve, faults.argument_scaled, faults.not_rescaled):
            trace = solve(**data, start=start, sigma=2.5, count=20)
            wall, cpu = time.perf_counter(), time.process_time()
            verdict = replay(lasso.declare(**data), trace).verdict
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{n:9}  {rows:5}  {solve.__name__:16}  {verdict:7}  {wall:6.2f}  {cpu:5.2f}")


if __name__ == "__main__":
    main()
