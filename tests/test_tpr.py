"""Properties and bad input of the TPR layers and the substitution data."""

import subprocess
import sys
from itertools import product

import pytest
import torch

from abduction_tx.errors import AbductionError
from abduction_tx.experiments.tpr_grid import Budget, Run, Setting, train
from abduction_tx.tpr.attention import Query, TPRAttention, match
from abduction_tx.tpr.binding import dual_roles, superpose, unbind
from abduction_tx.tpr.memory import match_by_memory
from abduction_tx.tpr.models import SubstitutionModel
from abduction_tx.tpr.substitution import PARTS, SPLITS, encode, is_held_out, make_problems, sample_problems
from abduction_tx.viz.sprites import plot_sprites


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_duals_unbind_any_independent_roles():
    roles, fillers = torch.randn(4, 6).double(), torch.randn(4, 3).double()
    torch.testing.assert_close(unbind(superpose(roles, fillers), dual_roles(roles)), fillers)


@pytest.mark.parametrize("conditions", [1, 2, 3])
def test_layer_equals_its_equations_written_as_loops(conditions):
    layer, objects = TPRAttention(4, 3, heads=2, conditions=conditions).double(), torch.randn(5, 4, 3).double()
    query, expected = layer.query(objects.flatten(1)), torch.zeros_like(objects)
    for t, head in product(range(5), range(2)):
        for earlier in objects[: t + 1]:
            pairs = zip(query.match_roles[t, head], query.match_fillers[t, head], strict=True)
            score = torch.stack([role @ earlier @ filler for role, filler in pairs]).prod()
            filler = score * query.target_role[t, head] @ earlier @ layer.transform[head]
            expected[t] += torch.outer(query.new_role[t, head], filler)
    torch.testing.assert_close(layer(objects), expected)


@pytest.mark.parametrize(("batch", "conditions"), list(product([(), (2, 3)], [1, 2, 3])))
def test_both_forms_have_the_same_values_and_gradients(batch, conditions):
    shapes = [(4, 3), (2, conditions, 4), (2, conditions, 3), (2, 4), (2, 4)]
    inputs = [torch.randn(*batch, 5, *shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    outputs = [form(inputs[0], Query(*inputs[1:])) for form in (match, match_by_memory)]
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*(torch.autograd.grad(output.sin().sum(), inputs[:3]) for output in outputs))


def test_a_stack_is_causal_and_ignores_batch_neighbours_and_zero_padding():
    stack = torch.nn.Sequential(TPRAttention(2, 3, 2), TPRAttention(2, 3, 2, conditions=2)).double()
    objects = torch.randn(3, 6, 2, 3).double()
    output = stack(objects)
    torch.testing.assert_close(stack(objects[1, :4]), output[1, :4])
    torch.testing.assert_close(stack(torch.cat([0 * objects, objects], 1))[:, 6:], output)


def test_the_layers_import_nothing_beyond_torch():
    code = (
        "import sys, torch; before = set(sys.modules); import abduction_tx.tpr.models;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    added = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert added.split() == ["abduction_tx"]


def held_out_in_tensor(tprs, split):
    "The splits' definitions, read from what a model receives and not from `is_held_out`."
    scale_fillers = encode(torch.tensor([[0, 0, index, 0, 0] for index in range(6)]))[:, 2]
    tenths = 5 + (tprs[..., 2, :] @ scale_fillers.T).argmax(-1)
    square, red, right = tprs[..., 0, 0] == 1, tprs[..., 1, 0] == 1, tprs[..., 4, 0] > 0
    return {"scale_pos": (tenths > 7) & right, "square_pos": square & right, "square_red": square & red}[split]


@pytest.mark.parametrize("split", SPLITS)
def test_no_held_out_object_is_in_training_or_validation_as_input_or_target(split):
    sizes = {"train": Budget.training_size, "validation": Budget.test_size}
    for seed, (part, size) in product(range(Budget.seeds + 1), sizes.items()):  # the tuning seed too
        problems = make_problems(split, "categorical", part, size, seed)
        for tprs in (problems.reference, problems.transform, problems.target):
            assert not held_out_in_tensor(tprs, split).any()


@pytest.mark.parametrize(("split", "place"), list(product(SPLITS, range(3))))
def test_each_test_holds_out_exactly_its_own_object(split, place):
    problems = make_problems(split, "none", f"test{place + 1}", 128, seed=0)
    for index, tprs in enumerate([problems.reference, problems.transform, problems.target]):
        assert (held_out_in_tensor(tprs, split) == (index == place)).all()


@pytest.mark.parametrize("part", PARTS)
def test_the_target_is_the_substitution_with_its_interaction_recomputed(part):
    problems = make_problems("scale_pos", "numerical", part, 64, seed=1)
    factors = torch.where(
        problems.action[..., None] == 1, problems.transform[..., :5, :], problems.reference[..., :5, :]
    )
    mixed = factors[..., 2, :] + factors[..., 4, :]
    assert torch.equal(problems.target[..., :5, :], factors)
    torch.testing.assert_close(problems.target[..., 5, :], mixed / mixed.norm(dim=-1, keepdim=True))


@pytest.mark.parametrize("interaction", ["numerical", "categorical"])
def test_read_literally_the_target_differs_from_the_reference_in_one_role(interaction):
    problems = make_problems("scale_pos", interaction, "train", 64, seed=1, kept=True, scales="arc")
    taken = torch.nn.functional.pad(problems.action, (0, 1))[..., None] == 1
    assert torch.equal(problems.target, torch.where(taken, problems.transform, problems.reference))
    scales = problems.reference[..., 2, :].flatten(0, 1).unique(dim=0)
    assert len(scales) == 6 and torch.equal(scales[:, 0], scales[:, 1])  # one azimuth
    torch.testing.assert_close(scales.norm(dim=-1), torch.ones(6))


def test_training_leaves_the_global_random_state_alone():
    before = torch.get_rng_state()
    train(Setting("none", "resnet", 1, 4), [Run("square_red", 3, 0.01)], Budget(2, 2, 4, 4, checkpoints=1))
    assert torch.equal(torch.get_rng_state(), before)


BAD_CALLS = {
    "span only 1": lambda: dual_roles(torch.ones(2, 3)),
    "heads, conditions": lambda: TPRAttention(2, 3, heads=0),
    "objects must be": lambda: TPRAttention(2, 3, 1)(torch.zeros(4, 3, 2)),
    "context_size=5": lambda: TPRAttention(2, 3, 1, context_size=5)(torch.zeros(4, 2, 3)),
    "context_size=None": lambda: TPRAttention(2, 3, 1)(torch.zeros(4, 2, 3), torch.zeros(4, 5)),
    "a context each": lambda: TPRAttention(2, 3, 1, context_size=5)(torch.zeros(4, 2, 3), torch.zeros(3, 5)),
    "indices from 0": lambda: encode(torch.tensor([0, 0, -1, 0, 0])),
    "needs a table": lambda: encode(torch.zeros(5, dtype=torch.long), "categorical"),
    "unknown interaction": lambda: encode(torch.zeros(5, dtype=torch.long), "mixed"),
    "unknown scales": lambda: encode(torch.zeros(5, dtype=torch.long), scales="line"),
    "unknown split": lambda: is_held_out(torch.zeros(5), "heart_red"),
    "unknown part": lambda: make_problems("square_red", "none", "test4", 1, 0),
    "at least one problem": lambda: sample_problems("square_red", "train", 0, torch.Generator()),
    "unknown architecture": lambda: SubstitutionModel("lstm", 5, 4),
    "needs a run": lambda: train(Setting("none", "tpr", 1, 4), [], Budget()),
    "one title for each": lambda: plot_sprites(torch.zeros(2, 2, 3), ["one"]),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_input_is_explained(message):
    with pytest.raises(AbductionError, match=message):
        BAD_CALLS[message]()
