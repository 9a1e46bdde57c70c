"""A task and a recipe small enough that a training step takes milliseconds."""

import torch

from abduction_tx import Batch, Hardware, Task, train

TINY = {"width": 8, "heads": 2, "hidden": 16, "decoder_layers": 1, "batch_size": 4, "steps": 10, "warmup": 2}


class Add(Task):
    """Each episode adds its own number to every symbol."""

    name, symbols, input_length, output_length = "add", 7, 5, 5

    def sample(self, count, split, rng):
        inputs = torch.from_numpy(rng.integers(self.symbols, size=(count, 3, self.input_length)))
        amounts = torch.from_numpy(rng.integers(self.symbols, size=(count, 1, 1)))
        return Batch(inputs, (inputs + amounts) % self.symbols, examples=2)


def train_toy(folder, task=None, **changes):
    """Ten steps on the CPU, logged and saved after every second one."""
    settings = {"hardware": Hardware("cpu"), "progress": False, "log_every": 2, "save_every": 0}
    return train(task or Add(), folder, **TINY | settings | changes)


def flat(tensors):
    return torch.cat([tensor.detach().flatten().cpu() for tensor in tensors])


def weights(model):
    return flat(model.network.parameters())


def gradient(network):
    return flat(parameter.grad for parameter in network.parameters())


def distance(found, wanted):
    """The size of the difference, as a share of the size of `wanted`."""
    return float((found - wanted).norm() / wanted.norm())
