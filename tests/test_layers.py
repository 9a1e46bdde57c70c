"""The NVIB and TPR layers, used as someone would who lifts them into a model of their own."""

import copy
import re
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.autograd import gradcheck
from torch.distributions import Dirichlet, kl_divergence

from abduction_tx.errors import AbductionError
from abduction_tx.nvib.attention import (
    DenoisingAttention,
    cancel_length_penalty,
    denoising_attention,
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


# Posteriors and the KL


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


def test_checking_the_counts_reads_no_value_off_the_device():
    layer = NVIB(8).to("meta").eval()  # a tensor there has no values to read, and in torch 2.9 cannot be sampled
    assert layer(torch.empty(2, 5, 8, device="meta")).dirichlet_kl.is_meta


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
        close(output, theirs(source, target, **masks), 0.03 if training else 1e-3)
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
        self.plain = DenoisingAttention(8, 2)
        self.fused = DenoisingAttention(8, 2, fused=True)
        self.decoder = nn.TransformerDecoderLayer(8, 2, 8, dropout=0.0, batch_first=True)
        self.decoder.multihead_attn = DenoisingMultiheadAttention(8, 2, batch_first=True)
        self.tpr = TPRAttention(2, 4, 2, conditions=2, causal=False)

    def forward(self, vectors):
        output = self.bottleneck(vectors, PADDING)
        mixture = output.mixture
        return [
            output.dirichlet_kl,
            output.gaussian_kl,
            self.plain(vectors, mixture, PADDING[:, None]),
            self.fused(vectors, mixture, PADDING[:, None]),
            self.decoder(vectors, mixture, memory_key_padding_mask=PADDING),
            *self.decoder.multihead_attn(vectors, mixture, mixture, PADDING),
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
        exec(example, names)
    assert names["decoded"].shape == (8, 5, 64) and names["objects"].shape == (8, 10, 4, 3)
