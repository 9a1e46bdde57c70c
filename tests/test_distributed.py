"""Two gloo processes on loopback, started by torchrun. Run as a script, this file is what each of them does."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
import safetensors.torch
import torch
from toy_task import TINY, Add, distance, gradient, train_toy, weights

from abduction_tx import AbductionError, Batch, Hardware, load
from abduction_tx.nvib.dirichlet import Posterior
from abduction_tx.training.processes import choose_backend, process_group, process_place
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.runs import read_metrics
from abduction_tx.training.step import Learner

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
FLOAT32 = Hardware("cpu", "float32")
SEARCH = {"search_steps": 2, "targets": "queries"}
CASES = {
    "compact": {"accumulate": 1},
    "accumulate": {"accumulate": 2},
    "search": {"accumulate": 1, **SEARCH},
    "search-accumulate": {"accumulate": 2, **SEARCH},
}


def learner_for(case, **changes):
    return Learner(Add(), make_recipe(Add(), **TINY | CASES[case] | changes), FLOAT32)


def gradient_of(learner, parts):
    learner.network.zero_grad()
    learner.backward(parts)
    return gradient(learner.network)


def without_noise():
    """Noise is drawn part by part, so a batch in one piece can be compared only with the noise left out."""
    return patch.object(Posterior, "sample", lambda posterior, generator: posterior.mean())


class SignalsOneProcess(Add):
    """Sends SIGTERM to the second process alone, as it draws the third step's episodes."""

    draws = 0

    def sample(self, count, split, rng):
        self.draws += count == TINY["batch_size"] // 2  # a step's share, and not the trial before training
        if self.draws == 3 and process_place()[0] == 1:
            signal.raise_signal(signal.SIGTERM)
        return super().sample(count, split, rng)


def each_process(folder):
    rank, found = process_place()[0], {}
    for case, changes in CASES.items():
        learner = learner_for(case)
        parts = learner.parts[0]
        found[f"{case}/inputs"] = torch.cat([part.inputs for part in parts])
        found[f"{case}/outputs"] = torch.cat([part.outputs for part in parts])
        found[f"{case}/gradient"] = gradient_of(learner, parts)
        with without_noise():
            found[f"{case}/quiet-gradient"] = gradient_of(learner, parts)
        found[f"{case}/weights"] = weights(train_toy(folder / case, hardware=FLOAT32, **changes))
    with pytest.raises(KeyboardInterrupt, match="saved at step 4"):
        train_toy(folder / "stopped", SignalsOneProcess(), hardware=FLOAT32, save_every=3600)
    torch.distributed.barrier()
    with pytest.raises(AbductionError, match="found different steps"):
        train_toy(folder / ("stopped" if rank == 0 else "on-another-machine"), hardware=FLOAT32)
    found["resumed"] = weights(train_toy(folder / "stopped", hardware=FLOAT32))
    one_in_a_hurry = train_toy(folder / "slice", hardware=FLOAT32, stop_after=0 if rank == 1 else None)
    assert one_in_a_hurry.info["cost"]["steps"] == 2
    with pytest.raises(AbductionError, match="a batch of 3 cannot be cut into 2"):
        train_toy(folder / "odd", batch_size=3)
    safetensors.torch.save_file(found, folder / f"rank{rank}.safetensors")


def torchrun(*arguments):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    place = ["--nproc-per-node", "2", "--master-addr", "127.0.0.1", "--master-port", str(port)]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "torch.distributed.run", *place, *map(str, arguments)]
    with subprocess.Popen(command, env=os.environ | loopback, stderr=subprocess.PIPE, text=True) as job:
        try:
            errors = job.communicate(timeout=600)[1]
        finally:
            job.terminate()  # torchrun passes this on to its processes, which a kill would strand
    assert job.returncode == 0, errors


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two-processes")
    torchrun(__file__, folder)
    return folder


@pytest.fixture(scope="module")
def ranks(folder):
    return [safetensors.torch.load_file(folder / f"rank{rank}.safetensors") for rank in range(2)]


@pytest.mark.parametrize("case", CASES)
def test_processes_see_different_episodes(ranks, case):
    episodes = torch.cat([rank[f"{case}/inputs"] for rank in ranks])
    assert len(episodes.unique(dim=0)) == len(episodes) == TINY["batch_size"]


@pytest.mark.parametrize("case", CASES)
def test_processes_end_with_equal_weights(folder, ranks, case):
    first, second = (rank[f"{case}/weights"] for rank in ranks)
    assert torch.equal(first, second) and torch.equal(first, weights(load(folder / case, Add())))
    assert distance(first, weights(learner_for(case))) > 0.01, "they have moved"


@pytest.mark.parametrize("case", CASES)
def test_the_gradient_matches_one_process_on_the_joined_batch(ranks, case):
    inputs, outputs = (torch.cat([rank[f"{case}/{name}"] for rank in ranks]) for name in ("inputs", "outputs"))
    with without_noise():
        joined = gradient_of(learner_for(case, accumulate=1), [Batch(inputs, outputs, examples=2)])
    assert all(distance(rank[f"{case}/quiet-gradient"], joined) < 1e-5 for rank in ranks)


@pytest.mark.parametrize("case", CASES)
def test_with_noise_it_matches_one_process_that_accumulates(ranks, case):
    alone = learner_for(case, accumulate=2 * CASES[case]["accumulate"])
    wanted = gradient_of(alone, alone.parts[0])
    assert all(distance(rank[f"{case}/gradient"], wanted) < 1e-5 for rank in ranks)
    assert distance(ranks[0][f"{case}/quiet-gradient"], wanted) > 1e-3, "the noise matters"


@pytest.mark.parametrize("case", CASES)
def test_metrics_are_written_once_and_cover_all_processes(folder, tmp_path, case):
    train_toy(tmp_path, hardware=FLOAT32, **CASES[case] | {"accumulate": 2 * CASES[case]["accumulate"]})
    together, alone = ([entry["loss"] for entry in read_metrics(run)] for run in (folder / case, tmp_path))
    assert together == pytest.approx(alone, rel=1e-3)


def test_a_signal_to_one_process_stops_both_and_they_resume_exactly(ranks):
    assert all(torch.equal(rank["resumed"], rank["compact/weights"]) for rank in ranks)


def test_the_command_line_trains_under_torchrun(tmp_path):
    sizes = "--width 12 --heads 2 --hidden 16 --encoder-layers 1 --decoder-layers 1 --batch-size 4 --steps 3"
    command = [Path(sys.executable).with_name("abduction-tx"), "train", "arc", "--preset", "paper", *sizes.split()]
    torchrun("--no-python", *command, "--accumulate", 2, "--device", "cpu", "--out", tmp_path)
    cost = load(tmp_path).info["cost"]
    assert (cost["processes"], cost["steps"], cost["episodes"]) == (2, 3, 12)


if __name__ == "__main__":
    with process_group(torch.device("cpu")):
        each_process(Path(sys.argv[1]))


@pytest.mark.parametrize(
    ("device", "has_nccl", "backend"), [("cuda", True, "nccl"), ("cuda", False, "gloo"), ("cpu", True, "gloo")]
)
def test_gloo_is_used_where_there_is_no_nccl(monkeypatch, device, has_nccl, backend):
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: has_nccl)
    assert choose_backend(torch.device(device)) == backend
