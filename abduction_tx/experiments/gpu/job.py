"""`reproduce gpu`: check a device, train the paper's model on it and score the result, all within a time limit.

Each stage is a process, ended when its time is up. The checks mostly wait for the CPU, so they run beside training.
"""

import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TYPE_CHECKING, Any

from abduction_tx.config import check_number
from abduction_tx.errors import AbductionError
from abduction_tx.hardware import Hardware
from abduction_tx.records import check_record_path, read_record
from abduction_tx.storage import LOCK_FILE, locked, remove_partial_files, write_atomically

if TYPE_CHECKING:
    from abduction_tx.experiments.gpu.stages import Bundle

CPU_CHANGES: dict[str, Any] = {"batch_size": 16}  # a rehearsal: a CPU has neither the memory nor the time for 1,024
_SECONDS_TO_SCORE = 50
_SECONDS_TO_END = 4


def _start(stack: ExitStack, stage: Callable[..., None], *arguments: Any) -> BaseProcess:
    "A process that does not outlive the `stack`."
    process = multiprocessing.get_context("spawn").Process(target=stage, args=arguments)
    process.start()
    stack.callback(_end, process)
    return process


def _end(process: BaseProcess) -> None:
    process.terminate()  # training takes this as a request to save
    process.join(_SECONDS_TO_END / 4)
    process.kill()
    process.join()


def _wait(process: BaseProcess, until: float) -> None:
    process.join(max(0, until - time.time()))


def _settle_checks(bundle: "Bundle", results: dict[str, Any]) -> None:
    for name, each in bundle.checks().items():
        if each["outcome"] == "running":
            bundle.note_check(name, results)


def _work(bundle: "Bundle", deadline: float) -> None:
    from abduction_tx.experiments.gpu import stages

    def start_checks(*outcomes: str) -> BaseProcess:
        names = [name for name, each in bundle.checks().items() if each["outcome"] in outcomes]
        return _start(stack, stages.check, bundle, names)

    to_score = min(_SECONDS_TO_SCORE, (deadline - time.time()) / 3)
    until = deadline - to_score
    with locked(bundle.folder):  # which is refused if another call is at work here
        bundle.update("training", {"failure": None})
    with ExitStack() as stack:
        training = _start(stack, stages.train, bundle, until)
        checking = start_checks("not reached", "running", "failed")
        _wait(checking, until)
        while checking.exitcode and time.time() < until:  # a check has crashed its process
            _settle_checks(bundle, {"outcome": "failed", "reason": f"its process ended with {checking.exitcode}"})
            checking = start_checks("not reached")
            _wait(checking, until)
        _end(checking)
        _wait(training, until + to_score / 3)
        if training.exitcode:
            bundle.update("training", {"failure": f"its process ended with {training.exitcode}"})
    _settle_checks(bundle, stages.NOT_REACHED)
    if (bundle.folder / "model.json").exists():
        with ExitStack() as stack:
            scoring = _start(stack, stages.score, bundle)
            _wait(scoring, deadline)
            if scoring.exitcode:
                bundle.update("training", {"failure": f"scoring ended with {scoring.exitcode}"})


def _report(bundle: "Bundle") -> None:
    "Print how everything stands, and fail if anything has."
    checks, training = bundle.checks(), bundle.read("training")
    for name, results in checks.items():
        print(f"{name:17} {results['outcome']:12} {results.get('reason', '')}".rstrip())
    steps = training.get("cost", {}).get("steps", 0)
    finished = steps == training.get("recipe", {}).get("steps")
    print(f"Trained for {steps:,} steps." + ("" if finished else " Run the command again to go on."))
    for name, score in training.get("scores", {}).get(str(steps), {}).items():
        print(f"{name:17} {score['accuracy']:.1%} of {score['episodes']} episodes")
    failed = [name for name in checks if checks[name]["outcome"] == "failed"]
    if training.get("failure"):
        failed.append(f"training ({training['failure']})")
    if failed:
        raise AbductionError(f"{', '.join(failed)} failed; the records are in {bundle.folder}")


def unpack_bundle(folder: Path, results: Path) -> None:
    "Copy a bundle's records to their place among the `results`."
    paths = sorted((folder / "records").glob("*.json"))
    if not paths:
        raise AbductionError(f"{folder}: not a bundle; give the folder that --bundle was given")
    for path in paths:
        budget = read_record(path)["budget"]
        kind = budget["hardware"]["device"].partition(":")[0]  # so that a rehearsal never passes for a GPU's run
        target = results / "gpu" / Path(f"{kind}-{budget['preset']}").name / path.name
        check_record_path(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, path.read_bytes())
        print(f"Wrote {target}")


def run(
    hardware: Hardware,
    preset: str,
    results: Path,
    runs: Path,
    minutes: float | None = None,
    bundle: Path | None = None,
    unpack: Path | None = None,
    accumulate: int = 1,
    only_list: bool = False,
) -> int:
    "One call of the command. Without a `bundle`, the run is kept among the `runs` and its records are unpacked."
    minutes = 9 if minutes is None else minutes
    check_number("minutes", minutes, float, least=0.5)
    deadline = time.time() + 60 * minutes - _SECONDS_TO_END  # taken before torch is imported
    if unpack:
        unpack_bundle(unpack, results)
        return 0
    from abduction_tx.experiments.gpu.checks import Trial
    from abduction_tx.experiments.gpu.stages import Bundle

    device = hardware.torch_device
    compile = hardware.compile or (device.type == "cuda" and not hardware.reference)
    hardware = replace(hardware, device=str(device), compile=compile)
    changes = {"accumulate": accumulate} | (CPU_CHANGES if device.type == "cpu" else {})
    work = Bundle(bundle or runs / "gpu" / f"{device.type}-{preset}", Trial(hardware, preset, changes))
    if not only_list:
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            _work(work, deadline)
        finally:
            signal.signal(signal.SIGTERM, previous)
            with locked(work.folder):
                remove_partial_files(work.folder)
                remove_partial_files(work.folder / "records")
            (work.folder / LOCK_FILE).unlink(missing_ok=True)
        if bundle is None:
            unpack_bundle(work.folder, results)
    _report(work)
    return 0
