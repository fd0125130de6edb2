"""The lesson makes these claims of a CPU, and nearly all are about time: keep the machine idle."""

import torch
from comparisons import above, below, near


def claim_the_profile(shares):
    "The model takes nearly all of a step, and the backward pass is the longer of the two."
    forward, backward = shares["forward pass"], shares["backward pass"]
    return [above(forward + backward, 0.8), above(backward, forward)]


def claim_the_backbone_once(gains, n_epochs, overall):
    "Five epochs on kept features cost about as much as one, and no tuning of the step comes near that."
    return [above(gains["backbone once"], 0.6 * n_epochs), above(gains["backbone once"], 2 * max(overall.values()))]


def claim_small_parts(gains, overall):
    "Decoding and the optimizer can be made much faster, which hardly shows in the whole step."
    own = [above(gains[name], 1.5) for name in ("decode less", "decode once", "fused AdamW")]
    return [*own, below(overall["decode once"], 1.15), below(overall["fused AdamW"], 1.15)]


def claim_bfloat16(gains):
    "bfloat16 is slower on a CPU that has no instructions for it."
    has_instructions = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return above(gains["bfloat16"], 1) if has_instructions else below(gains["bfloat16"], 1)


def claim_compile(gains, first_call, eager_call):
    "Compiling starts slowly and gains little on a ResNet, and much on a chain of cheap operations."
    return [above(first_call, 5 * eager_call), below(gains["torch.compile"], 1.4), above(gains["compiled GELU"], 1.5)]


def claim_batch_size(by_batch_size):
    "Memory doubles with the batch, while the throughput rises at first and then levels off."
    speeds, memory = by_batch_size["photos a second"].tolist(), by_batch_size["MB kept"].tolist()
    doubles = near(memory[-1] / memory[-2], 2, within=0.05)
    return [doubles, above(speeds[2], 1.2 * speeds[0]), below(speeds[-1], 1.2 * speeds[-2])]


def claim_small_changes(levels, losses):
    "A smaller decoding and bfloat16 both change the answer, and only a little."
    plain, mixed = losses.values()
    return [above(levels, 0), below(levels, 2), above(abs(mixed - plain), 0), near(mixed, plain, within=plain / 50)]
