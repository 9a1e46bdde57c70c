"""The fast path computes what the plain one does, and never makes the host wait inside a step.

The tests that need a GPU are skipped without one.
"""

import signal
from contextlib import nullcontext
from dataclasses import dataclass

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from toy_task import TINY, Add, distance, flat, gradient, train_toy, weights

from abduction_tx import AbductionError, Hardware, evaluate, get_task, load
from abduction_tx.hardware import choose_device
from abduction_tx.models.blocks import fuse_attention
from abduction_tx.tasks.registry import TASK_NAMES
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.step import Learner

PLAIN = Hardware("cpu", reference=True)
SMALL = {"width": 16, "heads": 2, "hidden": 32, "encoder_layers": 1, "decoder_layers": 1, "batch_size": 2}
cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
mps = pytest.mark.skipif(not torch.backends.mps.is_available(), reason="needs an MPS device")
gpus = pytest.mark.parametrize("device", [pytest.param("cuda", marks=cuda), pytest.param("mps", marks=mps)])
every_model = pytest.mark.parametrize(("task", "preset"), [(t, p) for t in TASK_NAMES for p in ("cpu", "paper")])


@dataclass(frozen=True)
class Fused(Hardware):
    """The kernels that a CUDA run chooses, on any device."""

    fuses_attention = True


def learner_for(task, preset, hardware):
    task = get_task(task).seeded(0)
    return Learner(task, make_recipe(task, preset, accumulate=1, **SMALL), hardware)


def loss_and_gradients(task, preset, hardware):
    """Without sampling, which would turn a rounding error into another draw."""
    learner = learner_for(task, preset, hardware)
    fuse_attention(learner.network, hardware.fuses_attention)
    with hardware.autocast():
        loss = learner.objective(learner.parts[0][0].to(hardware.torch_device))[0]
    loss.backward()
    assert loss.dtype == torch.float32
    return loss.item(), {name: parameter.grad.cpu() for name, parameter in learner.network.named_parameters()}


def assert_agrees(task, preset, hardware, tolerance):
    """Each parameter is held to its own scale, so that a wrong small gradient cannot hide behind the large ones."""
    (loss, found), (plain_loss, wanted) = (loss_and_gradients(task, preset, each) for each in (hardware, PLAIN))
    whole = flat(wanted.values())
    assert loss == pytest.approx(plain_loss, rel=tolerance / 5)
    assert 0 < distance(flat(found.values()), whole) < tolerance, "0 would mean that the same path ran twice"
    for name, part in wanted.items():
        assert (found[name] - part).norm() <= 4 * tolerance * (part.norm() + 1e-3 * whole.norm()), name


class Operations(TorchDispatchMode):
    """Notes every kernel that runs, and those that would make a host wait for a GPU."""

    def __init__(self):
        super().__init__()
        self.names, self.waits = set(), []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        name = operation.overloadpacket.__name__
        if name in ("index", "index_put", "index_put_"):
            waits = any(index is not None and index.dtype == torch.bool for index in args[1])
        elif name == "lift_fresh":  # a tensor made from a Python list, which has to be copied across
            waits = args[0].ndim > 0
        else:
            waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(operation.tags)
        self.names.add(name)
        self.waits += [name] * bool(waits)
        return operation(*args, **kwargs or {})


class Reads(TorchFunctionMode):
    """Notes the reads that need no kernel on a CPU."""

    def __init__(self):
        super().__init__()
        self.waits = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if getattr(function, "__name__", "") in ("tolist", "numpy", "cpu", "__array__"):
            self.waits.append(function.__name__)
        if function is torch.nn.functional.one_hot and len(args) == 2 and args[1] > 0:
            # Given the number of classes, torch reads the values to check their range only on a CPU.
            return (args[0][..., None] == torch.arange(args[1])).long()
        return function(*args, **kwargs or {})


def waits_in(action):
    with Reads() as reads, Operations() as operations:
        action()
    return reads.waits + operations.waits


@every_model
def test_fused_attention_agrees_with_plain(task, preset):
    assert_agrees(task, preset, Fused("cpu", "float32"), 1e-4)


@every_model
@pytest.mark.parametrize("kind", [Hardware, Fused])
def test_bfloat16_agrees_with_float32(task, preset, kind):
    assert_agrees(task, preset, kind("cpu", "bfloat16"), 0.05)


@every_model
def test_float16_agrees_with_float32(task, preset):
    assert_agrees(task, preset, Fused("cpu", "float16"), 0.05)


@pytest.mark.parametrize("preset", ["cpu", "paper"])
def test_whole_fused_steps_agree_with_plain_and_really_are_fused(preset):
    results = []
    for hardware in (Fused("cpu", "float32"), PLAIN):
        learner = Learner(Add(), make_recipe(Add(), preset, **TINY), hardware)
        start = weights(learner)
        with Operations() as operations:
            losses = [learner.step()[0].item() for _ in range(3)]
        fused = [any(word in name for name in operations.names) for word in ("flash_attention", "fused_adamw")]
        assert fused == [hardware is not PLAIN] * 2
        results.append((losses, weights(learner) - start))
    assert results[0][0] == pytest.approx(results[1][0], rel=1e-4)
    assert distance(results[0][1], results[1][1]) < 0.01


def test_a_bfloat16_run_keeps_float32_weights_and_resumes_in_float32(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train_toy(tmp_path, hardware=Hardware("cpu", "bfloat16"), watch=lambda _: signal.raise_signal(signal.SIGINT))
    stopped = load(tmp_path, Add())
    assert stopped.info["cost"]["precision"] == "bfloat16" and weights(stopped).dtype == torch.float32
    cost = train_toy(tmp_path, hardware=PLAIN).info["cost"]
    assert (cost["steps"], cost["precision"]) == (10, "float32")


@pytest.mark.parametrize(
    "read",
    [
        lambda x: x.sum().item(),
        lambda x: bool(x.any()),
        lambda x: x.tolist(),
        lambda x: x.numpy(),
        lambda x: x[x > 0],
        lambda x: x.nonzero(),
        lambda x: x.unique(),
        lambda x: torch.nn.functional.one_hot(x),
        lambda x: torch.equal(x, x),
        lambda x: x.repeat_interleave(x),
        lambda x: x + torch.tensor([1, 2, 3]),
    ],
)
def test_the_trap_for_waits_springs(read):
    values = torch.arange(3)
    assert waits_in(lambda: read(values))


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    "Counts are checked as they are on a GPU. On a CPU, where that costs nothing, they are simply read."
    monkeypatch.setattr("abduction_tx.nvib.checks.reading_would_wait", lambda tensor: True)


@every_model
def test_a_step_never_waits_for_the_device(task, preset, as_on_a_gpu):
    learner = learner_for(task, preset, Fused("cpu", "float32"))
    learner.step()
    parts = learner.parts[1]
    assert waits_in(lambda: learner.step(parts)) == []


def test_the_loop_waits_only_when_it_logs(tmp_path, as_on_a_gpu, monkeypatch):
    monkeypatch.setattr("abduction_tx.training.runs.can_chain", lambda *_: False)  # a library is chosen after the loop
    runs = [lambda n=n: train_toy(tmp_path / str(n), steps=n, log_every=50) for n in (2, 12)]
    short, long = ([name for name in waits_in(run) if name != "lift_fresh"] for run in runs)  # episodes are lifted
    assert short and long == short


@every_model
def test_everything_follows_the_network_to_its_device(task, preset, monkeypatch):
    """On the meta device, as on a GPU, a tensor that was left on the CPU is an error."""
    learner = learner_for(task, preset, Fused("cpu", "float32"))
    fuse_attention(learner.network.to("meta"))
    monkeypatch.setattr(torch, "autocast", lambda *arguments, **options: nullcontext())  # meta has no autocast
    learner.objective(learner.parts[0][0].to("meta"))[0].backward()
    # DistributedDataParallel also needs every parameter to get a gradient.
    assert [name for name, parameter in learner.network.named_parameters() if parameter.grad is None] == []


@pytest.mark.parametrize(
    ("cuda_devices", "has_mps", "environment", "chosen"),
    [
        (2, True, {}, "cuda:0"),
        (2, False, {"LOCAL_RANK": "1", "WORLD_SIZE": "2"}, "cuda:1"),
        (0, True, {}, "mps"),
        (0, True, {"LOCAL_RANK": "1", "WORLD_SIZE": "2"}, "cpu"),
        (0, False, {}, "cpu"),
    ],
)
def test_the_best_device_is_chosen(monkeypatch, cuda_devices, has_mps, environment, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda_devices > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda_devices)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: has_mps)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert str(choose_device()) == chosen and str(choose_device("cpu")) == "cpu"
    with pytest.raises(AbductionError, match="no device 'cuda:2'"):
        choose_device("cuda:2")


@pytest.mark.parametrize(("capability", "dtype"), [((7, 5), torch.float16), ((8, 0), torch.bfloat16)])
def test_a_gpu_without_bfloat16_gets_float16(monkeypatch, capability, dtype):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert (Hardware().dtype, Hardware().fuses_attention) == (dtype, True)
    assert (Hardware(reference=True).dtype, Hardware(reference=True).fuses_attention) == (torch.float32, False)


@pytest.mark.parametrize("options", [{"precision": "half"}, {"workers": -1}])
def test_impossible_hardware_is_refused(options):
    with pytest.raises(AbductionError, match=f"{next(iter(options))} is"):
        Hardware(**options)


@gpus
@every_model
def test_a_gpu_agrees_with_the_cpu(task, preset, device):
    assert_agrees(task, preset, Hardware(device, "float32"), 1e-3)
    assert_agrees(task, preset, Hardware(device), 0.05)


@gpus
def test_a_gpu_trains_resumes_and_solves(tmp_path, device):
    hardware = Hardware(device, "float32", workers=1)
    with pytest.raises(KeyboardInterrupt):
        train_toy(tmp_path / "broken", hardware=hardware, watch=lambda _: signal.raise_signal(signal.SIGINT))
    resumed, whole = (train_toy(tmp_path / name, hardware=hardware) for name in ("broken", "whole"))
    assert distance(weights(resumed), weights(whole)) < 1e-3
    assert evaluate(resumed, episodes=4, steps=3).episodes == 4


@cuda
@every_model
def test_cuda_itself_reports_no_wait(task, preset):
    learner = learner_for(task, preset, Hardware("cuda"))
    learner.step()
    parts = [part.pin_memory() for part in learner.parts[1]]
    torch.cuda.set_sync_debug_mode("error")
    try:
        learner.step(parts)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert gradient(learner.network).isfinite().all()
