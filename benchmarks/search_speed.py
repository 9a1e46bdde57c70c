"""Batched search against a loop over episodes, and its memory as episodes and steps grow tenfold. Needs Linux."""

import time
from functools import partial
from typing import Any

from harness import Results, in_fresh_process, peak_mib, record, results_folder

from abduction_tx import Solution, load
from abduction_tx.hardware import keep_freed_memory

EPISODES = 256


def time_search(episodes: int, steps: int, batched: bool = True, stop_early: bool = False) -> Results:
    "Gradient search from one start, on seen and validation episodes in turn."
    keep_freed_memory()
    model = load("arc")
    splits = ("train", "validation")
    stream = (model.task.draw(1, splits[seed % 2], seed)[0] for seed in range(episodes))
    options: dict[str, Any] = {"steps": steps, "stop_early": stop_early, "look_up": False}
    began = time.perf_counter()
    one_by_one = (model.solve(episode, "gradient", **options) for episode in stream)
    results = model.solve_many(stream, "gradient", **options) if batched else one_by_one
    solved = sum(isinstance(result, Solution) and bool(result.correct) for result in results)
    return {"seconds": time.perf_counter() - began, "solved": solved / episodes, "peak_megabytes": peak_mib()}


if __name__ == "__main__":
    folder = results_folder(__doc__) / "benchmark"
    batched = in_fresh_process(partial(time_search, EPISODES, 100, stop_early=True))
    loop = in_fresh_process(partial(time_search, EPISODES, 100, batched=False))
    speed = {"ratio": loop["seconds"] / batched["seconds"], "arms": {"batched": batched, "loop": loop}}
    record(folder / "search.json", speed, EPISODES)

    arms = {
        f"{episodes} episodes, {steps} steps": in_fresh_process(partial(time_search, episodes, steps))
        for episodes, steps in [(EPISODES, 1), (10 * EPISODES, 1), (8, 20), (8, 200)]
    }
    record(folder / "memory.json", {"arms": arms}, EPISODES)
