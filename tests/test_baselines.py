"""The baselines are the size they should be, see no answer that they should not, and work wherever a model does."""

import pytest
import torch

from abduction_tx import AbductionError, Hardware, evaluate, get_task, load, train
from abduction_tx.models.abduction import AbductionTransformer, ModelConfig, average
from abduction_tx.models.every_pair import decode_from_others
from abduction_tx.models.registry import build_network
from abduction_tx.records import read_record
from abduction_tx.training.recipes import make_recipe
from abduction_tx.training.step import Learner

SHARED = ("lpn", "deterministic", "decoder-only")
CASES = [
    *((task, arch) for task in ("arc", "sraven-1", "grammar") for arch in SHARED),
    ("sraven-1", "lpn-sliced"),
    ("grammar", "lake-baroni"),
]
TINY = {"width": 12, "heads": 2, "hidden": 16, "decoder_layers": 2, "batch_size": 2, "steps": 2}


def network(task, arch, preset="cpu", **changes):
    torch.manual_seed(0)
    return build_network(get_task(task), make_recipe(get_task(task), preset, arch=arch, **changes).model)


def sample(task):
    return Learner(get_task(task), make_recipe(get_task(task), "cpu", **TINY)).parts[0][0]


@pytest.mark.parametrize("preset", ["quick", "cpu", "paper"])
@pytest.mark.parametrize(("task", "arch"), CASES)
def test_sizes_are_within_15_percent_of_ours(task, arch, preset):
    if (arch, preset) != ("lpn-sliced", "paper"):
        ours = network(task, "abduction", preset).parameter_count()
        assert network(task, arch, preset).parameter_count() == pytest.approx(ours, rel=0.15)
    else:
        with pytest.raises(AbductionError, match="fixed places"):
            network(task, arch, preset)


@pytest.mark.parametrize(
    ("task", "arch", "layers", "parameters"),
    [
        ("arc", "lpn", (4, 7), 1_273_152),
        ("arc", "deterministic", (4, 5), 1_255_393),
        ("arc", "decoder-only", (0, 12), 1_389_120),
        ("sraven-90", "lpn", (4, 6), 1_148_640),
        ("sraven-90", "deterministic", (4, 4), 1_093_441),
        ("sraven-90", "decoder-only", (0, 10), 1_131_840),
    ],
)
def test_paper_sizes_follow_tables_3_and_5(task, arch, layers, parameters):
    built = network(task, arch, "paper")
    assert (built.config.encoder_layers, len(built.blocks)) == layers
    assert built.parameter_count() == pytest.approx(parameters, rel=0.035)


@pytest.mark.parametrize(("task", "arch"), CASES)
def test_training_decodes_a_pair_as_solving_would_from_the_others(task, arch):
    built, batch = network(task, arch, width=12, heads=2, joint_examples=False), sample(task)
    inputs, outputs = batch.inputs[:, :3], batch.outputs[:, :3]
    together = decode_from_others(built, built.encode(inputs, outputs).mean(), inputs, outputs)
    hypothesis = average(built.encode(inputs[:, 1:], outputs[:, 1:]).mean(), built.config.mean)
    torch.testing.assert_close(
        together[:, :1], built.decode(hypothesis, inputs[:, :1], outputs[:, :1]), atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(("task", "arch"), [case for case in CASES if case[1] != "lpn-sliced"])
def test_an_answer_depends_on_the_examples_and_not_on_itself_or_other_episodes(task, arch, plain):
    built, batch = network(task, arch, "paper" if plain else "cpu", width=12, heads=2), sample(task)
    x, y, shown = batch.inputs, batch.outputs, batch.examples

    def first_symbol(x, y):
        return built.decode(built.hypothesise(x[:, :shown], y[:, :shown]), x[:, shown:], y[:, shown:])[0, :, 0]

    other_answers = torch.cat([y[:, :shown], (y[:, shown:] + 1) % 5], 1)
    other_examples = torch.cat([y.flip(0)[:, :shown], y[:, shown:]], 1)
    torch.testing.assert_close(first_symbol(x, other_answers), first_symbol(x, y))
    torch.testing.assert_close(first_symbol(x[:1], y[:1]), first_symbol(x, y), atol=1e-4, rtol=0)
    assert not torch.allclose(first_symbol(x, other_examples), first_symbol(x, y), atol=1e-6, rtol=0)


@pytest.mark.parametrize("joint", [False, True])
def test_joint_examples_read_only_earlier_ones(joint):
    built, batch = network("arc", "decoder-only", "paper", joint_examples=joint, width=12), sample("arc")
    changed = batch.outputs.clone()
    changed[:, 1] = 7
    before, after = (built.encode(batch.inputs, y).means for y in (batch.outputs, changed))
    assert [not torch.allclose(before[:, pair], after[:, pair]) for pair in range(3)] == [False, True, joint]


@pytest.mark.parametrize(("task", "arch"), CASES)
def test_train_save_load_and_solve(task, arch, tmp_path):
    trained = train(task, tmp_path, arch=arch, progress=False, hardware=Hardware("cpu"), **TINY)
    loaded, episode = load(tmp_path), trained.task.draw(1, "validation")[0]
    method = "gradient" if trained.network.searchable else None
    assert type(loaded.network) is type(trained.network) and loaded.network.arch == arch
    options = {"steps": 1, "starts": 2} if method == "gradient" else {}
    assert loaded.solve(episode, method, **options) == trained.solve(episode, method, **options)
    if method is None:
        assert loaded.solve(episode).search == "none"
        with pytest.raises(AbductionError, match="no hypothesis to search"):
            loaded.solve(episode, "gradient")


@pytest.mark.parametrize("preset", ["cpu", "paper"])
@pytest.mark.parametrize(("task", "arch"), [case for case in CASES if case[1] != "lpn-sliced"])
def test_every_weight_learns_in_bfloat16(task, arch, preset):
    "A weight without a gradient would also stop distributed training."
    recipe = make_recipe(get_task(task), preset, arch=arch, **TINY)
    learner = Learner(get_task(task), recipe, Hardware("cpu", "bfloat16"))
    assert learner.step().isfinite().all()
    assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in learner.network.parameters())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"arch": "gpt"}, "arch is 'gpt'"),
        ({"arch": ["lpn"]}, "arch is"),
        ({"arch": "lpn", "mean": "union"}, "needs mean set to elementwise"),
        ({"arch": "lake-baroni"}, "set plain_tokens"),
        ({"arch": "lpn-sliced"}, "for arc use lpn"),
        ({"arch": "decoder-only", "joint_examples": True}, "need targets set to queries"),
        ({"arch": "decoder-only", "targets": "queries", "search_steps": 1}, "no hypothesis to search"),
    ],
)
def test_settings_that_do_not_go_together(changes, message, tmp_path):
    with pytest.raises(AbductionError, match=message):
        train("arc", tmp_path / "run", **changes)
    assert not (tmp_path / "run").exists()


def test_a_class_refuses_another_architectures_config():
    with pytest.raises(AbductionError, match="use build_network"):
        AbductionTransformer(get_task("arc"), ModelConfig(arch="lpn"))


@pytest.mark.parametrize("arch", SHARED)
def test_a_shipped_baseline_is_the_first_seed_of_table_1_and_has_learned(arch):
    model = load(f"arc-{arch}")
    record = read_record(f"reproduce/cpu/arc/{arch}/seed-0/test-{'none' if arch == 'decoder-only' else 'gradient-100'}")
    training = record["budget"]["training"]
    assert training["recipe"].items() <= model.info["recipe"].items() and training["cost"] == model.info["cost"]
    assert evaluate(model, "train", 60, "none", progress=False).accuracy > 0.8
