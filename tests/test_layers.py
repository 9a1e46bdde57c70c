"""The NVIB and TPR layers, used as someone would who lifts them into a model of their own."""

import copy
import io
import re
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import load, save
from torch import nn
from torch.autograd import gradcheck
from torch.distributions import Dirichlet, Normal, kl_divergence

from abduction_tx.errors import AbductionError
from abduction_tx.nvib.attention import (
    DenoisingAttention,
    absorb_variances,
    cancel_length_penalty,
    denoising_attention,
    denoising_bias,
    gaussian_denoising_attention,
)
from abduction_tx.nvib.dirichlet import MASKED, Mixture, Posterior, sample_log_weights
from abduction_tx.nvib.kl import dirichlet_kl, gaussian_kl, normalised_kl
from abduction_tx.nvib.layer import NVIB, identity_nvib
from abduction_tx.nvib.multihead import DenoisingMultiheadAttention
from abduction_tx.tpr.attention import TPRAttention, match
from abduction_tx.tpr.memory import match_by_memory

HALVES = [torch.bfloat16, torch.float16]
PADDING = torch.tensor([[False] * 5, [False, False, False, True, True]])
both_kernels = pytest.mark.parametrize("fused", [False, True])
with_and_without_weights = pytest.mark.parametrize("need_weights", [False, True])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def close(ours, theirs, tolerance=1e-5):
    torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=tolerance, check_dtype=False)


def random_mixture(*shape, dtype=torch.float32):
    return Mixture(torch.randn(*shape, 8, dtype=dtype), torch.randn(shape, dtype=dtype).log_softmax(-1))


def ordinary(vectors):
    """Eq. 8, for heads of size 4."""
    return cancel_length_penalty(Mixture(vectors, torch.zeros_like(vectors[..., 0])), 4)


def with_counts(count, dtype, tokens=20):
    zeros = torch.zeros(tokens, 4, dtype=dtype)
    return Posterior.from_observations(zeros + 1, zeros - 1, torch.full((tokens,), count, dtype=dtype))


def additive(mask):
    return torch.zeros(mask.shape).masked_fill(mask, -torch.inf)


# DenoisingAttention


@both_kernels
@pytest.mark.parametrize("shape", [(6,), (3, 6), (1, 1, 6), (2, 3, 6), (2, 2, 3, 6)])
@pytest.mark.parametrize("kind", [torch.clone, additive, lambda mask: MASKED * mask.double()])
def test_a_masked_component_is_as_if_absent(fused, shape, kind):
    layer, tokens, mixture = DenoisingAttention(8, 2, fused), torch.randn(2, 3, 8), random_mixture(2, 6)
    mask = (torch.arange(6) < 2).expand(shape)
    close(layer(tokens, mixture, kind(mask)), layer(tokens, mixture[:, 2:]))


@both_kernels
@pytest.mark.parametrize("batch", [2, 3])
def test_a_mask_of_three_dimensions_is_per_item_also_when_batch_equals_heads(fused, batch):
    layer, tokens, mixture = DenoisingAttention(8, 2, fused), torch.randn(batch, 3, 8), random_mixture(batch, 6)
    mask = torch.randn(batch, 3, 6)
    alone = [layer(tokens[item], mixture[item], mask[item]) for item in range(batch)]
    close(layer(tokens, mixture, mask), torch.stack(alone))


@both_kernels
@pytest.mark.parametrize("kind", [torch.clone, additive])
def test_a_mask_without_the_priors_column_leaves_the_prior_visible(fused, kind):
    layer, tokens, mixture = DenoisingAttention(8, 2, fused), torch.randn(2, 3, 8), random_mixture(2, 6)
    close(layer(tokens, mixture, kind(torch.ones(3, 5, dtype=torch.bool))), layer(tokens, mixture[:, 5:]))


@both_kernels
def test_a_token_from_which_everything_is_hidden_reads_zeros(fused):
    layer, mask = DenoisingAttention(8, 2, fused), torch.tensor([[True], [False], [False]]).expand(3, 6)
    read = layer(torch.randn(2, 3, 8), random_mixture(2, 6), mask)
    read.sum().backward()
    assert (read[:, 0] == 0).all() and (read[:, 1:] != 0).all()
    assert all(parameter.grad.isfinite().all() for parameter in layer.parameters())


@both_kernels
def test_a_remembered_mixture_can_be_read_a_token_at_a_time(fused):
    layer, tokens, mixture = DenoisingAttention(8, 2, fused), torch.randn(2, 3, 8), random_mixture(2, 6)
    mask, memory = torch.randn(3, 6), layer.remember(mixture)
    steps = [layer.read(tokens[:, [step]], memory, mask[[step]]) for step in range(3)]
    close(torch.cat(steps, 1), layer(tokens, mixture, mask))


@both_kernels
def test_one_mixture_serves_a_whole_batch(fused):
    layer, tokens, mixture = DenoisingAttention(8, 2, fused), torch.randn(2, 3, 8), random_mixture(1, 6)
    close(layer(tokens, mixture), layer(tokens, mixture[[0, 0]]))


@both_kernels
@pytest.mark.parametrize("dtype", [torch.float32, *HALVES])
@pytest.mark.parametrize("absent", [MASKED, -torch.inf])
def test_long_vectors_and_absent_components_stay_finite(fused, dtype, absent):
    layer = DenoisingAttention(64, 1, fused).to(dtype)
    vectors = (40 * torch.randn(1, 3, 64)).to(dtype).requires_grad_()  # their squares add up to more than float16 holds
    read = layer(torch.randn(1, 2, 64, dtype=dtype), Mixture(vectors, torch.tensor([[0.0, absent, 0.0]])))
    read.float().mean().backward()
    assert read.isfinite().all() and vectors.grad.isfinite().all() and (vectors.grad[0, 1] == 0).all()


def test_gaussians_with_no_variance_are_read_as_their_means_and_have_the_gradients_of_finite_differences():
    parts = torch.randn(2, 4), torch.randn(3, 4), torch.randn(3, 4), 0.5 + torch.rand(3)
    queries, means, log_variances, counts = leaves = [part.double().requires_grad_() for part in parts]
    sharp = Posterior(means, log_variances - 30, counts, torch.tensor(3.0))
    close(gaussian_denoising_attention(queries, sharp, 2), denoising_attention(queries, sharp.mean(), 2))
    assert gradcheck(lambda u, *parts: gaussian_denoising_attention(u, Posterior.from_observations(*parts), 4), leaves)


# Posteriors and the KL


@pytest.mark.parametrize("dtype", [torch.float64, *HALVES])
def test_a_mixture_moves_whole_and_keeps_its_weights_precise(dtype):
    mixture = with_counts(3, torch.float32).mean()
    moved = mixture.to(dtype)
    close(vars(moved), vars(mixture))
    assert moved.vectors.dtype == dtype
    assert moved.log_weights.dtype == moved.variances.dtype == torch.promote_types(dtype, torch.float32)
    assert all(part.is_meta for part in vars(mixture.to(device="meta", non_blocking=True)).values())
    assert random_mixture(2, 6).to("cpu", dtype).variances is None


def test_indexing_detaching_and_absorbing_keep_what_the_variances_do():
    mixture = NVIB(8).eval()(torch.randn(2, 5, 8)).mixture
    shares = denoising_bias(mixture, 4).softmax(-1)
    close(denoising_bias(mixture[1].detach(), 4).softmax(-1), shares[1])
    close(denoising_bias(absorb_variances(mixture, 4), 4).softmax(-1), shares)
    assert not mixture.detach().variances.requires_grad and absorb_variances(mixture, 4).variances is None


def test_huge_counts_are_sampled_in_proportion():
    counts = torch.tensor([1e7, 1e8, 4e8, 1e12], requires_grad=True)
    log_weights = sample_log_weights(counts)
    close(log_weights, (counts / counts.sum()).log(), 2e-3)
    close(torch.autograd.grad(log_weights[1] - log_weights[0], counts)[0] * counts, torch.tensor([-1, 1, 0, 0]), 0.01)


@pytest.mark.parametrize("dtype", [torch.float32, *HALVES])
@pytest.mark.parametrize("tokens", [20, 300])  # bfloat16 cannot count to 301, nor float16 to 300,000
def test_the_kl_is_right_in_every_type(dtype, tokens):
    exact = normalised_kl(with_counts(1000, torch.float64, tokens))
    close(normalised_kl(with_counts(1000, dtype, tokens)), exact)
    assert round(normalised_kl(with_counts(1000, dtype))[0].item(), 1) == 5.0


@pytest.mark.parametrize("count", [1e6, 1e9])
def test_the_dirichlet_kl_and_its_gradient_survive_large_counts(count):
    counts = torch.full((20,), count, requires_grad=True)
    zeros = torch.zeros(20, 1)
    kl = dirichlet_kl(Posterior.from_observations(zeros, zeros, counts))
    kl.backward()
    even = torch.ones(21, dtype=torch.float64) / 21
    close(kl, kl_divergence(Dirichlet((20 * count + 1) * even), Dirichlet(even)))
    assert kl.dtype == torch.float32
    close(counts.grad * 20 * count, torch.full((20,), 10.0), 1e-3)  # the KL tends to (κ₀ − 1) / 2 · log α₀


@pytest.mark.parametrize("prior_delta", [0.0, 0.25, 1.0])
def test_the_prior_grows_with_the_tokens_that_are_present(prior_delta):
    zeros = torch.zeros(2, 5, 1, dtype=torch.float64)
    posterior = Posterior.from_observations(zeros, zeros, zeros[..., 0] + 3, ~PADDING)
    for kl, tokens in zip(dirichlet_kl(posterior, prior_delta), (5, 3), strict=True):
        even = torch.ones(tokens + 1, dtype=torch.float64) / (tokens + 1)
        close(kl, kl_divergence(Dirichlet((1 + 3 * tokens) * even), Dirichlet((1 + prior_delta * tokens) * even)))
    close(normalised_kl(with_counts(prior_delta, torch.float64), prior_delta)[0], torch.tensor(0.0))


@pytest.mark.parametrize("dtype", HALVES)
def test_half_types_can_be_sampled_and_read(dtype):
    counts = torch.tensor([4.0, 2.0, 0.0, 1.0], dtype=dtype, requires_grad=True)
    zeros = torch.zeros(4000, 4, 2, dtype=dtype)
    posterior = Posterior.from_observations(zeros, zeros, counts.expand(4000, 4))
    sample = posterior.sample()
    close(sample.log_weights.exp().mean(0), torch.tensor([4, 2, 0, 1, 1]) / 8, 0.02)
    assert sample.vectors.dtype == dtype and abs(sample.vectors.float().std() - 1) < 0.02
    assert sample_log_weights(counts).isfinite().all()

    queries = torch.ones(1, 2, dtype=dtype)
    for read in denoising_attention(queries, sample[:3], 2), gaussian_denoising_attention(queries, posterior, 2):
        assert read.dtype == dtype
        assert torch.autograd.grad(read.float().mean(), counts, retain_graph=True)[0].isfinite().all()


def test_a_zero_count_is_masked_and_tiny_counts_stay_finite():
    tiny = torch.tensor([0.0, 1e-30, 1e-8, 1e-3, 1.0]).repeat(10_000, 1).requires_grad_()
    log_weights = sample_log_weights(tiny, torch.Generator().manual_seed(0))
    (log_weights.exp() * torch.arange(5)).sum().backward()
    assert (log_weights[:, 0] == MASKED).all() and log_weights.isfinite().all() and tiny.grad.isfinite().all()
    assert torch.allclose(log_weights.exp().sum(-1), torch.ones(10_000))


def test_log_weights_of_small_counts_have_the_mean_that_theory_gives():
    counts = torch.tensor([0.005, 1.0])
    drawn = sample_log_weights(counts.expand(50_000, 2), torch.Generator().manual_seed(0))
    assert torch.isclose(drawn[:, 0].mean(), counts[0].digamma() - counts.sum().digamma(), rtol=0.02)


@both_kernels
def test_attention_has_the_gradients_of_finite_differences(fused):
    layer = DenoisingAttention(8, 2, fused).double()
    leaves = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in [(1, 3, 8), (1, 5, 8), (1, 5)]]
    assert gradcheck(lambda u, z, log_pi: denoising_attention(u, Mixture(z, log_pi), 4), leaves)
    assert gradcheck(lambda u, z, log_pi: layer(u, Mixture(z, log_pi)), leaves)


@pytest.mark.parametrize("term", [dirichlet_kl, gaussian_kl])
def test_the_kl_has_the_gradients_of_finite_differences(term):
    parts = torch.randn(4, 5, 3), torch.randn(4, 5, 3), 0.1 + 3 * torch.rand(4, 5)
    leaves = [part.double().requires_grad_() for part in parts]
    assert gradcheck(lambda *parts: term(Posterior.from_observations(*parts)), leaves)


def test_counts_of_padding_are_ignored_whatever_they_are():
    zeros, counts = torch.zeros(3, 2), torch.tensor([2.0, -1.0, torch.nan])
    posterior = Posterior.from_observations(zeros + 1, zeros, counts, torch.tensor([1, 0, 0]))
    assert posterior.pseudo_counts.tolist() == [2, 0, 0, 1] and posterior.size == 2 and gaussian_kl(posterior) > 0


def test_no_value_is_read_off_the_device():
    vectors = torch.empty(2, 5, 8, device="meta")  # it has no values to read, and in torch 2.9 cannot be sampled
    for layer in NVIB(8, device="meta"), identity_nvib(8, 2, device="meta"):
        assert layer.posterior(vectors).means.is_meta and layer.eval()(vectors).dirichlet_kl.is_meta


def test_negative_counts_are_refused_in_a_compiled_graph_too():
    def kl(counts):
        return dirichlet_kl(Posterior.from_observations(torch.zeros(2, 1), torch.zeros(2, 1), counts))

    compiled = torch.compile(kl, fullgraph=True, backend="aot_eager")
    close(compiled(torch.ones(2)), kl(torch.ones(2)))
    with pytest.raises(RuntimeError, match="must not be negative"):
        compiled(torch.tensor([1.0, -0.5]))


# NVIB


def test_nvib_stores_and_starts_as_the_linear_head_of_the_shipped_models():
    layer = NVIB(8)
    torch.manual_seed(0)
    linear = nn.Linear(8, 17)
    assert list(layer.state_dict()) == ["weight", "bias"] and torch.equal(layer.weight, linear.weight)
    assert layer.bias.tolist() == [*linear.bias[:8].tolist(), *[-3.0] * 8, 2.0]


def test_nvib_samples_in_training_only():
    layer, vectors = NVIB(8, prior_delta=1.0), torch.randn(2, 5, 8)
    assert not torch.equal(layer(vectors).mixture.log_weights, layer(vectors).mixture.log_weights)
    first, second = (layer(vectors, generator=torch.Generator().manual_seed(1)) for _ in range(2))
    assert torch.equal(first.mixture.vectors, second.mixture.vectors)

    output = layer.eval()(vectors)
    close(vars(output.mixture), vars(layer.posterior(vectors).mean()), 0)
    close((output.dirichlet_kl, output.gaussian_kl), normalised_kl(output.posterior, 1.0), 0)


@pytest.mark.parametrize("counts", ["softplus", "relu", "exp"])
def test_padding_changes_neither_what_is_read_nor_the_kl(counts):
    layer, attention = NVIB(8, counts, prior_delta=1.0).eval(), DenoisingAttention(8, 2)
    tokens, vectors = torch.randn(3, 8), torch.randn(5, 8)
    padded, short = layer(vectors, PADDING[1]), layer(vectors[:3])
    close(attention(tokens, padded.mixture), attention(tokens, short.mixture))
    close((padded.dirichlet_kl, padded.gaussian_kl), (short.dirichlet_kl, short.gaussian_kl))


def test_nvib_takes_any_leading_dimensions_or_tokens_first():
    layer, vectors = NVIB(8), torch.randn(3, 2, 5, 8)
    whole = layer.posterior(vectors, PADDING.expand(3, 2, 5))
    layer.batch_first = False
    part = layer.posterior(vectors[1].transpose(0, 1), PADDING)
    close(vars(part), {name: tensor[1] for name, tensor in vars(whole).items()})


def test_nvib_is_built_where_it_is_told_and_can_be_reset():
    assert {(part.device.type, part.dtype) for part in NVIB(8, device="meta", dtype=torch.half).parameters()} == {
        ("meta", torch.half)
    }
    for build in (lambda **place: NVIB(8, **place), lambda **place: identity_nvib(8, 2, **place)):
        torch.manual_seed(0)
        expected = build(dtype=torch.float64).state_dict()
        late = build(device="meta", dtype=torch.float64).to_empty(device="cpu")
        for tensor in late.state_dict().values():
            tensor.fill_(7)
        torch.manual_seed(0)
        late.reset_parameters()
        torch.testing.assert_close(late.state_dict(), expected, atol=0, rtol=0)


@pytest.mark.parametrize(("width", "heads"), [(16, 1), (64, 4), (64, 16), (512, 8)])
def test_the_prior_draws_no_more_attention_in_evaluation_than_in_training(width, heads):
    layer, reader = NVIB(width), DenoisingMultiheadAttention(width, heads, batch_first=True)
    tokens, vectors = torch.randn(16, 2, width), torch.randn(16, 10, width)

    def priors_share(mixture):
        return reader(tokens, mixture, mixture)[1][..., -1].mean().item()

    in_training = priors_share(layer(vectors).mixture)
    for mixture in layer.eval()(vectors).mixture, layer.posterior(vectors).mean():
        assert priors_share(mixture) == pytest.approx(in_training, abs=0.01)
    assert priors_share(Mixture(mixture.vectors, mixture.log_weights)) > in_training + 0.05


@both_kernels
def test_the_means_have_the_average_scores_of_samples_for_any_reader(fused):
    zeros = torch.zeros(4000, 3, 8)
    posterior = Posterior.from_observations(zeros + torch.randn(3, 8), zeros + torch.randn(3, 1), zeros[..., 0] + 1e4)
    for head_size in (2, 8):
        sampled = denoising_bias(posterior.sample(), head_size).mean(0)
        close(denoising_bias(posterior.mean(), head_size)[0, :-1], sampled[:-1], 0.05)
    reader, tokens, mean = DenoisingAttention(8, 2, fused), torch.randn(3, 8), posterior.mean()[0]
    close(reader(tokens, mean), reader(tokens, absorb_variances(mean, 4)))


def reader_of(scale):
    "A decoder layer whose attention is as sharp as a trained one's, for vectors of this scale."
    layer = nn.TransformerDecoderLayer(128, 2, 16, dropout=0.0, batch_first=True).requires_grad_(False)
    layer.multihead_attn.in_proj_weight[128:] *= 5 / scale
    converted = copy.deepcopy(layer)
    converted.multihead_attn = DenoisingMultiheadAttention.from_torch(layer.multihead_attn)
    return layer, converted


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(("scale", "offset"), [(0.12, 0), (0.001, 0), (0.12, 5), (1, 0), (5, 0)])  # the first is T5's
def test_identity_nvib_gives_the_original_output_at_any_scale(training, scale, offset):
    original, converted = reader_of(scale)
    tokens, bottleneck = torch.randn(2, 9, 128), identity_nvib(128, 2).train(training)
    centre = offset * torch.randn(128)
    for _ in range(3):
        vectors = scale * (centre + torch.randn(2, 5, 128)).masked_fill(PADDING[..., None], 30.0)
        output = bottleneck(vectors, PADDING)
        close(converted(tokens, output.mixture), original(tokens, vectors, memory_key_padding_mask=PADDING), 5e-3)
        assert 9 < output.gaussian_kl < 11  # nearly all of it for the log-variances of −20, whatever the scale


def test_the_prior_is_measured_once_in_training_and_the_kl_is_against_it():
    layer, vectors = identity_nvib(8, 2), 3 + 0.1 * torch.randn(40, 50, 8)
    layer.eval()(torch.randn(2, 5, 8))
    layer.train()(torch.zeros(2, 5, 8))  # neither of these is a measurement
    first, later = layer(vectors), layer(-vectors)
    (first.gaussian_kl + later.gaussian_kl).backward()
    posterior = later.posterior
    gaussians = Normal(posterior.means, (posterior.log_variances / 2).exp())
    prior = Normal(gaussians.loc[:, -1:], gaussians.scale[:, -1:])
    close((prior.loc[0, 0], prior.scale[0, 0]), (vectors.mean((0, 1)), vectors.std((0, 1))), 1e-3)
    each = kl_divergence(gaussians, prior).sum(-1)
    close(gaussian_kl(posterior), 51 * (Dirichlet(posterior.pseudo_counts).mean * each).sum(-1), 1e-4)


@pytest.mark.parametrize("padding", [[False], [True], [False, True, True]])
def test_a_batch_too_small_to_measure_does_no_harm(padding):
    layer = identity_nvib(8, 2)
    output = layer(torch.randn(len(padding), 8), torch.tensor(padding))
    (output.gaussian_kl + output.mixture.vectors.sum()).backward()
    assert output.gaussian_kl < 11 and layer.weight.grad.isfinite().all() and (layer.prior[1] == 0).all()


def through_a_pickle(state):
    file = io.BytesIO()
    torch.save(state, file)
    return torch.load(io.BytesIO(file.getvalue()))


def through_safetensors(state):
    return load(save(state))


KINDS = {
    "softplus": lambda: NVIB(8),
    "relu": lambda: NVIB(8, "relu"),
    "exp": lambda: NVIB(8, "exp"),
    "two heads": lambda: identity_nvib(8, 2),
    "four heads": lambda: identity_nvib(8, 4),
}


@pytest.mark.parametrize("saved", KINDS)
@pytest.mark.parametrize("loading", KINDS)
def test_a_state_gives_the_same_outputs_or_an_error(saved, loading):
    source, vectors = nn.Sequential(KINDS[saved]()), torch.randn(2, 5, 8)
    source(3 * vectors)
    routes = [through_a_pickle, through_safetensors] if "heads" in saved or saved == loading else [through_a_pickle]
    for route in routes:
        target, state = nn.Sequential(KINDS[loading]()), route(source.state_dict())
        if saved != loading:
            with pytest.raises((AbductionError, RuntimeError), match="counts=|0.prior"):
                target.load_state_dict(state)
            continue
        target.load_state_dict(state)
        ours, theirs = (model[0](vectors, None, torch.Generator().manual_seed(0)) for model in (target, source))
        close((vars(ours.mixture), ours.gaussian_kl), (vars(theirs.mixture), theirs.gaussian_kl), 0)


@pytest.mark.parametrize("training", [False, True])
def test_an_identitys_state_of_weights_alone_has_the_unit_prior(training):
    state = {"weight": torch.randn(17, 8) / 4, "bias": torch.randn(17)}
    layer, plain, vectors = identity_nvib(8, 2), NVIB(8, "exp"), torch.randn(2, 5, 8)
    layer(5 * vectors)
    outputs = []
    for model in layer, plain:
        model.train(training).load_state_dict(state)
        outputs.append(model(vectors, PADDING, torch.Generator().manual_seed(0)))
    ours, theirs = outputs
    close(vars(ours.mixture), vars(cancel_length_penalty(theirs.mixture, 4)), 0)
    close(ours.gaussian_kl, theirs.gaussian_kl, 0)
    assert list(state) == ["weight", "bias"]


def test_loading_only_the_rest_of_a_model_leaves_the_prior_to_be_measured():
    model = nn.Sequential(nn.Linear(8, 8), identity_nvib(8, 2))
    model.load_state_dict(nn.Sequential(nn.Linear(8, 8)).state_dict(), strict=False)
    assert (model[1].prior == 0).all()


# The drop-in


def torch_layer(**options):
    layer = nn.MultiheadAttention(8, 2, **options)
    with torch.no_grad():
        for parameter in layer.parameters():  # torch starts its biases at zero, which would hide their loss
            parameter.normal_(0, 0.4)
    return layer


def random_masks(*shape):
    mask = torch.rand(shape) < 0.4
    mask[..., 0] = False
    return mask


MASKS = {
    "none": lambda: {},
    "padding": lambda: {"key_padding_mask": PADDING},
    "float padding": lambda: {"key_padding_mask": additive(PADDING) + torch.randn(2, 5)},
    "shared": lambda: {"attn_mask": random_masks(3, 5)},
    "per head": lambda: {"attn_mask": random_masks(4, 3, 5), "key_padding_mask": PADDING},
    "float per head": lambda: {"attn_mask": torch.randn(4, 3, 5), "average_attn_weights": False},
    "causal": lambda: {"attn_mask": torch.ones(3, 5, dtype=torch.bool).triu(1), "is_causal": True},
}


@with_and_without_weights
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("masks", MASKS)
def test_the_drop_in_gives_torchs_output_and_gradients(need_weights, batch_first, masks):
    theirs = torch_layer(batch_first=batch_first)
    ours = DenoisingMultiheadAttention.from_torch(theirs)
    arguments = MASKS[masks]() | {"need_weights": need_weights}
    vectors = torch.randn(2, 5, 8, requires_grad=True)
    query = torch.randn(2, 3, 8) if batch_first else torch.randn(3, 2, 8)
    memory = vectors if batch_first else vectors.transpose(0, 1)
    expected = theirs(query, memory, memory, **arguments)
    close(ours(query, memory, memory, **arguments), expected, 0)

    mixture = ordinary(vectors)
    got = ours(query, mixture, mixture, **arguments)
    close(got, expected)
    our_gradients = torch.autograd.grad(got[0].square().sum(), [vectors, *ours.parameters()])
    close(our_gradients, torch.autograd.grad(expected[0].square().sum(), [vectors, *theirs.parameters()]), 1e-4)


@with_and_without_weights
@pytest.mark.parametrize(
    "options", [{"bias": False}, {"add_bias_kv": True}, {"add_zero_attn": True}, {"kdim": 6, "vdim": 3}, {}], ids=str
)
@pytest.mark.parametrize("batched", [False, True])
def test_the_drop_in_has_torchs_options(need_weights, options, batched):
    theirs = torch_layer(batch_first=batched, dtype=torch.float64, **options)
    ours = DenoisingMultiheadAttention.from_torch(theirs)
    shapes = [(2, 3, 8), (2, 5, theirs.kdim), (2, 5, theirs.vdim)]
    item = slice(None) if batched else 1
    query, keys, values = (torch.randn(shape, dtype=torch.float64)[item] for shape in shapes)
    arguments = (PADDING[item], need_weights, random_masks(4 if batched else 2, 3, 5))
    got = ours(query, ordinary(keys), ordinary(values), *arguments)
    close(got, theirs(query, keys, values, *arguments), 1e-12)


@with_and_without_weights
def test_the_drop_in_is_denoising_attention_and_masks_may_lack_the_prior(need_weights):
    plain = DenoisingAttention(8, 2).double()
    ours = DenoisingMultiheadAttention(8, 2, bias=False, batch_first=True).double()
    projections = torch.cat([plain.query.weight, plain.key_value.weight])
    ours.load_state_dict({"in_proj_weight": projections, "out_proj.weight": plain.out.weight})
    tokens, mixture = torch.randn(2, 3, 8, dtype=torch.float64), random_mixture(2, 6, dtype=torch.float64)
    mask = random_masks(3, 5)

    def read(vectors, log_weights):
        mixture = Mixture(vectors, log_weights)
        return ours(tokens, mixture, mixture, PADDING, need_weights, mask)[0]

    close(read(mixture.vectors, mixture.log_weights), plain(tokens, mixture, mask | PADDING[:, None]), 1e-12)
    leaves = [mixture.vectors.requires_grad_(), mixture.log_weights.requires_grad_()]
    assert torch.autograd.gradcheck(read, leaves, fast_mode=True)


@with_and_without_weights
def test_the_drop_in_drops_out_in_training_only_and_without_bias(need_weights):
    ours = DenoisingMultiheadAttention.from_torch(torch_layer(dropout=0.5, batch_first=True).eval())
    query, mixture = torch.randn(1, 1, 8).expand(1, 4000, 8), random_mixture(1, 6)
    steady = ours(query, mixture, mixture, need_weights=need_weights)[0][0]
    noisy = ours.train()(query, mixture, mixture, need_weights=need_weights)[0][0]
    assert steady.std(0).max() < 1e-5 and noisy.std(0).min() > 0.05
    close(noisy.mean(0), steady[0], 0.1)


def test_a_converted_layer_is_a_copy_that_keeps_frozen_weights_frozen():
    theirs = torch_layer()
    theirs.in_proj_weight.requires_grad_(False)
    ours = DenoisingMultiheadAttention.from_torch(theirs)
    assert not ours.in_proj_weight.requires_grad and ours.in_proj_bias.requires_grad
    assert ours.in_proj_bias.data_ptr() != theirs.in_proj_bias.data_ptr()
    theirs.load_state_dict(ours.state_dict())


@with_and_without_weights
@pytest.mark.parametrize("options", [{}, {"add_bias_kv": True, "add_zero_attn": True}], ids=str)
@pytest.mark.parametrize("kind", [lambda vectors: vectors, ordinary], ids=["tensor", "mixture"])
@pytest.mark.parametrize("change", ["hook", "adapter"])
def test_out_proj_is_always_called(need_weights, options, kind, change):
    layer = DenoisingMultiheadAttention.from_torch(torch_layer(batch_first=True, **options).eval())
    tokens = torch.randn(2, 5, 8)
    memory = kind(tokens)
    with torch.no_grad():
        before = layer(tokens, memory, memory, need_weights=need_weights)[0]
        if change == "hook":
            layer.out_proj.register_forward_hook(lambda module, inputs, output: output.tanh())
        else:
            layer.out_proj = nn.Sequential(layer.out_proj, nn.Tanh())
        close(layer(tokens, memory, memory, need_weights=need_weights)[0], before.tanh())


class SelfBottleneck(DenoisingMultiheadAttention):
    def forward(self, query, key, value, key_padding_mask=None, **arguments):
        mixture = Mixture(key, key[..., 0].log_softmax(-1))
        return super().forward(query, mixture, mixture, key_padding_mask, **arguments)


@pytest.mark.filterwarnings("ignore:.*nested.tensor")
@pytest.mark.parametrize("padding", [None, PADDING, PADDING[[1, 1]]], ids=["none", "some rows", "every row"])
@pytest.mark.parametrize("swapped_before_stacking", [False, True])
def test_torchs_fast_paths_do_not_skip_a_subclass(padding, swapped_before_stacking):
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    if swapped_before_stacking:
        layer.self_attn = SelfBottleneck.from_torch(layer.self_attn)
    encoder = nn.TransformerEncoder(layer, 2).eval()
    if not swapped_before_stacking:
        for layer in encoder.layers:
            layer.self_attn = SelfBottleneck.from_torch(layer.self_attn)
    tokens = torch.randn(2, 5, 8)
    real = ... if padding is None else ~padding  # torch's encoder writes zeros at the padding, without gradients only
    expected = encoder(tokens, src_key_padding_mask=padding)
    for mode in torch.no_grad, torch.inference_mode:
        with mode():
            close(encoder(tokens, src_key_padding_mask=padding)[real], expected[real])


class EncoderWithBottleneck(nn.Module):
    def __init__(self, encoder, bottleneck):
        super().__init__()
        self.encoder, self.bottleneck = encoder, bottleneck

    def forward(self, source, src_key_padding_mask=None, **arguments):
        vectors = self.encoder(source, src_key_padding_mask=src_key_padding_mask, **arguments)
        return self.bottleneck(vectors, src_key_padding_mask).mixture


@pytest.mark.filterwarnings("ignore:.*nested.tensor")
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("training", [False, True])
def test_a_converted_transformer_starts_where_it_was_and_can_be_tuned(batch_first, training):
    theirs = nn.Transformer(32, 4, 1, 2, 16, dropout=0.0, batch_first=batch_first).train(training)
    ours = copy.deepcopy(theirs)
    bottleneck = identity_nvib(32, 4, batch_first=batch_first)
    ours.encoder = EncoderWithBottleneck(ours.encoder, bottleneck).train(training)
    for layer in ours.decoder.layers:
        layer.multihead_attn = DenoisingMultiheadAttention.from_torch(layer.multihead_attn)

    source, target = torch.randn(2, 5, 32), torch.randn(2, 3, 32)
    if not batch_first:
        source, target = source.transpose(0, 1), target.transpose(0, 1)
    masks = {"src_key_padding_mask": PADDING, "memory_key_padding_mask": PADDING, "memory_mask": random_masks(3, 5)}
    with torch.set_grad_enabled(training):  # without gradients, torch's encoder takes a path of its own
        output = ours(source, target, **masks)
        close(output, theirs(source, target, **masks), 1e-3)
    if training:
        output[..., 0].sum().backward()
        assert (bottleneck.weight.grad != 0).any(1).all()


def test_a_decoder_makes_independent_copies_of_a_layer_with_the_drop_in():
    layer = nn.TransformerDecoderLayer(8, 2, 16, batch_first=True)
    layer.multihead_attn = DenoisingMultiheadAttention(8, 2, batch_first=True)
    decoder = nn.TransformerDecoder(layer, 2)
    decoder(torch.randn(2, 3, 8), random_mixture(2, 6), memory_key_padding_mask=PADDING)[..., 0].sum().backward()
    first, second = (copied.multihead_attn.in_proj_weight.grad for copied in decoder.layers)
    assert layer.multihead_attn.in_proj_weight.grad is None and not torch.equal(first, second)


# TPRAttention


@pytest.mark.parametrize("conditions", [1, 2])
def test_in_a_set_every_object_reads_the_whole_memory_in_any_order(conditions):
    layer, objects = TPRAttention(2, 3, 2, conditions, causal=False).double(), torch.randn(5, 2, 3).double()
    order = torch.tensor([3, 0, 4, 2, 1])
    close(layer(objects[order]), layer(objects)[order], 1e-10)
    query = layer.query(objects.flatten(-2))
    close(match(objects, query, causal=False)[-1], match_by_memory(objects, query)[-1], 1e-10)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("context_size", [None, 4])
def test_padded_objects_are_as_if_absent_wherever_they_stand(causal, context_size):
    layer = TPRAttention(2, 3, 2, context_size=context_size, causal=causal)
    padding = torch.tensor([[True, False, True, False, False], [False, False, False, True, True]])
    objects = torch.randn(2, 5, 2, 3).masked_fill(padding[..., None, None], torch.nan)
    context = torch.randn(2, 5, 4).masked_fill(padding[..., None], torch.nan) if context_size else None
    output = layer(objects, context, padding)
    short = layer(objects[~padding].view(2, 3, 2, 3), context[~padding].view(2, 3, 4) if context_size else None)
    close(output[~padding], short.flatten(0, 1))
    output.sum().backward()
    assert (output[padding] == 0).all() and all(parameter.grad.isfinite().all() for parameter in layer.parameters())


# Every layer, in every mode


class Everything(nn.Module):
    def __init__(self):
        super().__init__()
        self.bottleneck = NVIB(8, prior_delta=1.0)
        self.identity = identity_nvib(8, 2)
        self.plain = DenoisingAttention(8, 2)
        self.fused = DenoisingAttention(8, 2, fused=True)
        self.decoder = nn.TransformerDecoderLayer(8, 2, 8, dropout=0.0, batch_first=True)
        self.decoder.multihead_attn = DenoisingMultiheadAttention(8, 2, batch_first=True)
        self.tpr = TPRAttention(2, 4, 2, conditions=2, causal=False)

    def forward(self, vectors):
        output = self.bottleneck(vectors, PADDING)
        mixture, passed_on = output.mixture, self.identity(vectors, PADDING)
        return [
            output.dirichlet_kl,
            output.gaussian_kl,
            self.plain(vectors, mixture, PADDING[:, None]),
            self.fused(vectors, mixture, PADDING[:, None]),
            self.plain(vectors, passed_on.mixture),
            passed_on.gaussian_kl,
            self.decoder(vectors, mixture, memory_key_padding_mask=PADDING),
            *self.decoder.multihead_attn(vectors, mixture, mixture, PADDING),
            *self.decoder.multihead_attn(vectors, vectors, vectors, PADDING),
            self.tpr(F.normalize(vectors, dim=-1).unflatten(-1, (2, 4)), padding_mask=PADDING),
        ]


def gradients(model, outputs):
    loss = sum(output.flatten()[::3].float().sum() for output in outputs)
    return torch.autograd.grad(loss, list(model.parameters()))


@pytest.mark.parametrize("dtype", [torch.float64, *HALVES])
@pytest.mark.parametrize("autocast", [False, True])
def test_every_layer_works_in_other_types(dtype, autocast):
    model, vectors = Everything().eval(), torch.randn(2, 5, 8)
    expected = model(vectors)
    if not autocast or dtype == torch.float64:
        model, vectors = model.to(dtype), vectors.to(dtype)
    with torch.autocast("cpu", dtype if dtype in HALVES else torch.bfloat16, enabled=autocast):
        outputs = model(vectors)
        sampled = model.train()(vectors)
    close(outputs, expected, max(1e-5, 8 * torch.finfo(dtype).eps))
    assert outputs[0].dtype == torch.promote_types(dtype, torch.float32) and outputs[2].dtype == dtype
    assert all(gradient.isfinite().all() for gradient in gradients(model, sampled))


def test_every_layer_compiles_into_one_graph():
    model, vectors = Everything(), torch.randn(2, 5, 8)
    results = []
    for form in (model, torch.compile(model, fullgraph=True, backend="aot_eager")):
        torch.manual_seed(1)
        outputs = form(vectors)
        results.append([*outputs, *gradients(model, outputs)])
    close(*results, 1e-4)


# Refusals


def read_with(mixture=None, tokens=None, mask=None):
    tokens = torch.zeros(2, 3, 8) if tokens is None else tokens
    return DenoisingAttention(8, 2)(tokens, random_mixture(2, 6) if mixture is None else mixture, mask)


def drop_in_with(value=None, batch_first=True, **arguments):
    mixture = random_mixture(2, 6)
    layer = DenoisingMultiheadAttention(8, 2, batch_first=batch_first)
    return layer(torch.zeros(2, 3, 8), mixture, mixture if value is None else value, **arguments)


ZEROS = torch.zeros(2, 5, 8)
REFUSALS = [
    ("must not be negative", lambda: with_counts(-0.01, torch.float32)),
    ("must not be negative", lambda: Posterior(ZEROS, ZEROS, ZEROS[..., 0] - 1, torch.tensor(5.0))),
    ("must not be negative", lambda: sample_log_weights(torch.tensor([1.0, -1.0]))),
    ("a count each", lambda: Posterior.from_observations(ZEROS, ZEROS, torch.ones(2, 5, 1))),
    ("prior_delta is -1", lambda: dirichlet_kl(with_counts(1, torch.float32), -1)),
    ("prior_delta is nan", lambda: NVIB(8, prior_delta=torch.nan)),
    ("10 cannot be split into 4 heads", lambda: DenoisingAttention(10, 4)),
    ("8 cannot be split into 0 heads", lambda: DenoisingAttention(8, 0)),
    ("10 cannot be split into 4 heads", lambda: DenoisingMultiheadAttention(10, 4)),
    ("10 cannot be split into 4 heads", lambda: identity_nvib(10, 4)),
    ("width is 0", lambda: NVIB(0)),
    ("use softplus or relu", lambda: NVIB(8, "ReLU")),
    ("vectors must be [..., n, 4]", lambda: NVIB(4)(ZEROS)),
    ("must be boolean", lambda: NVIB(8)(ZEROS, PADDING.long())),
    ("must be [2, 5], not [5, 2]", lambda: NVIB(8)(ZEROS, PADDING.T)),
    ("not a Posterior", lambda: read_with(NVIB(8).posterior(ZEROS))),
    ("not a Tensor", lambda: read_with(ZEROS)),
    ("a log-weight for each", lambda: read_with(Mixture(ZEROS, torch.zeros(2, 5, 1)))),
    ("tokens must be", lambda: read_with(tokens=torch.zeros(2, 3, 4))),
    ("do not fit a mixture", lambda: read_with(tokens=torch.zeros(4, 3, 8))),
    ("not torch.int64", lambda: read_with(mask=torch.ones(3, 6, dtype=torch.long))),
    ("[3, 4] does not fit", lambda: read_with(mask=torch.zeros(3, 4))),
    ("[4, 3, 6] does not fit", lambda: read_with(mask=torch.zeros(4, 3, 6))),
    ("both be tensors", lambda: drop_in_with(ZEROS)),
    ("batch_first=False does not fit", lambda: drop_in_with(batch_first=False)),
    ("key_padding_mask must be [2, 6]", lambda: drop_in_with(key_padding_mask=PADDING[0])),
    ("attn_mask must be [3, 6] or [4, 3, 6]", lambda: drop_in_with(attn_mask=torch.zeros(2, 3, 6))),
    (
        "key_padding_mask must be [2, 5]",
        lambda: DenoisingMultiheadAttention(8, 2)(*[ZEROS.transpose(0, 1)] * 3, PADDING[:, 1:]),
    ),
    ("query must be [..., n, 4]", lambda: DenoisingMultiheadAttention(4, 2)(ZEROS, ZEROS, ZEROS)),
    ("only a hint", lambda: drop_in_with(is_causal=True)),
    ("not a Linear", lambda: DenoisingMultiheadAttention.from_torch(nn.Linear(8, 8))),
    ("must be boolean", lambda: TPRAttention(2, 4, 1)(ZEROS.view(2, 5, 2, 4), padding_mask=PADDING.float())),
    ("and [2, 5]", lambda: TPRAttention(2, 4, 1)(ZEROS.view(2, 5, 2, 4), padding_mask=PADDING.T)),
]


@pytest.mark.parametrize(("message", "call"), REFUSALS, ids=[message for message, _ in REFUSALS])
def test_bad_input_is_refused_by_name(message, call):
    with pytest.raises(AbductionError, match=re.escape(message)):
        call()


def test_the_manuals_examples_run():
    page = (Path(__file__).parent.parent / "docs" / "layers.md").read_text()
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, flags=re.S):
        if "transformers" not in example:  # that one downloads a model
            exec(example, names)
    assert names["decoded"].shape == (8, 5, 64) and names["objects"].shape == (8, 10, 4, 3)
