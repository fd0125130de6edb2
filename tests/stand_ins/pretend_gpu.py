"""A stand-in for a GPU, which computes on the CPU and refuses what the real one would.

    PRETEND_GPU=cuda pytest -m devices    or mps, or p100: a GPU that this PyTorch has no code for

A tensor is "on the GPU" if its storage bears a mark, so its views are too. Two of PyTorch's modes keep up the pretence.
`Calls` sees Python's calls: it answers `.device`, and turns `.to(gpu)` into a marked copy. `Kernels` sees each
operation underneath, those of `backward` too: it applies the rules, and marks the results.

It cannot show speed, a lack of memory, autocast, `torch.compile`'s programs, several GPUs, sums whose order varies, or
the limits and bugs of a kernel that exists. tests/devices/test_gpu_rules.py holds the controls.
"""

import os
import threading
import warnings
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from types import SimpleNamespace

import torch
import yaml
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

MODEL = os.environ["PRETEND_GPU"]
KIND = {"cuda": "cuda", "p100": "cuda", "mps": "mps"}[MODEL]
GPU = torch.device(KIND, 0)
GENERATOR = torch.Generator()  # a GPU has random numbers of its own
OWNER = os.getpid()
aten = torch.ops.aten


def storage_of(tensor):
    with torch._C.DisableTorchFunction():
        return tensor.untyped_storage()


def is_on_gpu(tensor):
    with torch._C.DisableTorchFunction():
        if tensor.is_mkldnn:  # a weight that is packed for the CPU, which has no storage to mark
            return False
    return getattr(storage_of(tensor), "on_gpu", False)


def tensors_in(*values):
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from tensors_in(*value)


def marked(result):
    """The same result, with its tensors put on the GPU."""
    if os.getpid() != OWNER:
        raise RuntimeError(f"Cannot re-initialize {KIND.upper()} in forked subprocess.")
    for tensor in tensors_in(result):
        if KIND == "mps" and tensor.dtype == torch.float64:
            raise TypeError("Cannot convert a MPS Tensor to float64 dtype")
        storage_of(tensor).on_gpu = True
    return result


# The rules


ACROSS_DEVICES = {aten.copy_, aten.fill_, aten._foreach_copy_, aten.set_, aten.is_same_size}
INDEXING = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}


def check_devices(operation, args, inputs):
    """An operation on the GPU may take nothing from the CPU but single numbers and indices."""
    if operation.overloadpacket in INDEXING:
        inputs = list(tensors_in(args[0], args[2:]))  # all but the indices
    strays = [tensor for tensor in inputs if not is_on_gpu(tensor)]
    writes_to_a_stray = operation._schema.is_mutable and any(tensor is args[0] for tensor in strays)
    if any(tensor.ndim for tensor in strays) or writes_to_a_stray or (strays and operation == aten.stack.default):
        raise RuntimeError(f"Expected all tensors to be on the same device, but {operation} got {GPU} and cpu")


@cache
def missing_on_mps():
    """The operations that have a kernel for CUDA and none for MPS, by the list from which this PyTorch was built."""
    listing = files("torchgen") / "packaged" / "ATen" / "native" / "native_functions.yaml"
    entries = {entry["func"].partition("(")[0]: entry for entry in yaml.load(listing.read_bytes(), yaml.CSafeLoader)}
    missing = set()
    for name, entry in entries.items():
        shared = entries.get(entry.get("structured_delegate"), {})
        keys = [*entry.get("dispatch", {}), *shared.get("dispatch", {})]
        backends = {backend for key in keys for backend in key.split(", ")}
        if "CUDA" in backends and not any(backend == "MPS" or "Composite" in backend for backend in backends):
            missing.add(f"aten::{name}")
    return missing


def check_generator(kwargs):
    if kwargs.get("generator") is not None:  # only the CPU's can be made here
        raise RuntimeError(f"Expected a '{KIND}' device type for generator but found 'cpu'")


def as_tf32(images):
    """Only 10 of float32's 23 bits, which is what a convolution keeps on NVIDIA's GPUs since Ampere."""
    return ((images.view(torch.int32) + 2**12) & -(2**13)).view(torch.float32)


@contextmanager
def drawing_on_the_gpu():
    cpu_state = torch.get_rng_state()
    torch.set_rng_state(GENERATOR.get_state())
    try:
        yield
    finally:
        GENERATOR.set_state(torch.get_rng_state())
        torch.set_rng_state(cpu_state)


class Kernels(TorchDispatchMode):
    """Applies the rules to each operation that has an input on the GPU."""

    making_on_gpu = False  # set while a call such as `torch.zeros(3, device=gpu)` runs, which has no input to tell by

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        with torch._C.DisableTorchFunction():
            inputs = list(tensors_in(*args, *kwargs.values()))
            uses_gpu = any(map(is_on_gpu, inputs)) if inputs else self.making_on_gpu
            if not uses_gpu or operation.overloadpacket in ACROSS_DEVICES:
                return operation(*args, **kwargs)

            check_devices(operation, args, inputs)
            check_generator(kwargs)
            if KIND == "mps" and operation.name() in missing_on_mps():
                raise NotImplementedError(f"The operator '{operation.name()}' is not currently implemented for MPS")
            if KIND == "cuda" and operation == aten.convolution.default and torch.backends.cudnn.allow_tf32:
                args = (as_tf32(args[0]), *args[1:]) if args[0].dtype == torch.float32 else args

            if torch.Tag.nondeterministic_seeded in operation.tags:
                with drawing_on_the_gpu():
                    result = operation(*args, **kwargs)
            else:
                result = operation(*args, **kwargs)
            return result if operation._schema.is_mutable else marked(result)


# The pretence


def names_the_gpu(device):
    device = torch.device(KIND, device) if isinstance(device, int) else torch.device(device)
    return device.type == KIND and not device.index


class Move(torch.autograd.Function):
    """A copy on the other device, whose gradient comes back to the first."""

    @staticmethod
    def forward(context, tensor):
        copy = tensor.clone()
        if is_on_gpu(tensor):
            storage_of(copy).on_gpu = False
            return copy
        return marked(copy)

    @staticmethod
    def backward(context, gradient):
        return Move.apply(gradient)


def moved(tensor, to_gpu, dtype=None, memory_format=torch.preserve_format, copy=False):
    """What `Tensor.to` does."""
    changes = {"dtype": dtype or tensor.dtype, "memory_format": memory_format}
    if to_gpu == is_on_gpu(tensor):
        return tensor.to(**changes, copy=copy)
    # The type changes on the CPU, since MPS cannot hold every type.
    result = Move.apply(tensor.to(**changes)) if to_gpu else Move.apply(tensor).to(**changes)
    if type(result) is not type(tensor) and not isinstance(tensor, torch.nn.Parameter):  # one of fastai's classes
        result = result.as_subclass(type(tensor))
        vars(result).update(vars(tensor))
    return result


def to(tensor, *args, copy=False, memory_format=torch.preserve_format, **kwargs):
    if args and isinstance(args[0], Tensor):
        return moved(tensor, is_on_gpu(args[0]), args[0].dtype, memory_format, copy)
    if args and isinstance(args[0], int):  # the number of a GPU
        args = (torch.device(KIND, args[0]), *args[1:])
    device, dtype, *_ = torch._C._nn._parse_to(*args, **kwargs)
    if device is None:
        return moved(tensor, is_on_gpu(tensor), dtype, memory_format, copy)
    if device.type == "cpu" or names_the_gpu(device):
        return moved(tensor, names_the_gpu(device), dtype, memory_format, copy)
    return tensor.to(device, dtype)  # "meta", or a device that is not there


MOVES = {
    "to": to,
    "type_as": lambda tensor, other: to(tensor, other),
    "cpu": lambda tensor: to(tensor, "cpu"),
    "cuda": lambda tensor, *args, **kwargs: to(tensor, "cuda"),
}
ATTRIBUTES = {"device": GPU, "is_cuda": KIND == "cuda", "is_mps": KIND == "mps", "is_cpu": False}
# These make a tensor beside the one that they are given, in a way that `Kernels` cannot follow.
MAKE_BESIDE = {"__deepcopy__", "new", "new_tensor", "one_hot"}


class Calls(TorchFunctionMode):
    """Answers each call that names a device, or asks for one."""

    def __init__(self, kernels):
        super().__init__()
        self.kernels = kernels

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, getattr(function, "__name__", "")
        is_method = bool(args) and isinstance(args[0], Tensor)
        if name in MOVES and is_method:
            return MOVES[name](*args, **kwargs)
        if kwargs.get("device") is not None and function not in (torch.device, torch._C._nn._parse_to):
            return self.make(function, args, kwargs)
        if is_method and name == "__get__":
            attribute = getattr(function.__self__, "__name__", "")
            if attribute in ATTRIBUTES and is_on_gpu(args[0]):
                return ATTRIBUTES[attribute]
        if is_method and name in ("numpy", "__array__") and is_on_gpu(args[0]) and not kwargs.get("force"):
            raise TypeError(f"can't convert {GPU} device type tensor to numpy. Use Tensor.cpu() first.")
        if is_method and name in MAKE_BESIDE and is_on_gpu(args[0]):
            return marked(self.making_on_gpu(function, args, kwargs))
        return function(*args, **kwargs)

    def make(self, function, args, kwargs):
        """A call such as `torch.zeros(3, device=...)`."""
        on_gpu = names_the_gpu(kwargs["device"])
        if on_gpu:
            check_generator(kwargs)
            result = self.making_on_gpu(function, args, kwargs | {"device": "cpu"})
        else:
            result = function(*args, **kwargs)
        if not isinstance(result, Tensor) or is_on_gpu(result) == on_gpu:
            return result
        if any(result is given for given in args):  # as `torch.as_tensor` may return
            return moved(result, on_gpu)
        return moved(result.detach(), on_gpu).requires_grad_(result.requires_grad)

    def making_on_gpu(self, function, args, kwargs):
        self.kernels.making_on_gpu = True
        try:
            return function(*args, **kwargs)
        finally:
            self.kernels.making_on_gpu = False


def pretend_in_every_thread():
    """Each thread has modes of its own. This one never leaves its two."""
    kernels = Kernels().__enter__()
    Calls(kernels).__enter__()
    bootstrap = threading.Thread._bootstrap_inner

    def bootstrap_in_modes(thread):
        kernels = Kernels()
        with kernels, Calls(kernels):
            bootstrap(thread)

    threading.Thread._bootstrap_inner = bootstrap_in_modes


def pretend_in_backward():
    """PyTorch leaves `Calls` when it enters `backward`, and hooks run in there."""
    run_backward = torch.autograd._engine_run_backward

    def run_backward_in_mode(*args, **kwargs):
        with Calls(Kernels()):
            return run_backward(*args, **kwargs)

    torch.autograd._engine_run_backward = run_backward_in_mode


def pretend_in_traces():
    """The tracer of TensorBoard's graphs loses its way in the modes, so the rules are applied to a run before it."""
    trace = torch.jit.trace

    def run_and_trace(model, inputs, **options):
        model(*tensors_in(inputs))
        with _disable_current_modes(), torch._C.DisableTorchFunction():
            return trace(model, inputs, **options)

    torch.jit.trace = run_and_trace


def pretend_in_files():
    """`torch.save` notes each tensor's device, and `torch.load` puts it back there."""

    def place_of(storage):
        return str(GPU) if getattr(storage, "on_gpu", False) else None

    def restored(storage, place):
        if not place.startswith(KIND):
            return None
        storage.on_gpu = True
        return storage

    torch.serialization.register_package(0, place_of, restored)


def no_kernel_image():
    raise RuntimeError("CUDA error: no kernel image is available for execution on the device")


def report_the_gpu():
    """Make `torch.cuda` or `torch.mps` answer as they would with one GPU."""
    module = getattr(torch, KIND)
    module.is_available = lambda: True
    module.device_count = lambda: 1
    module.synchronize = lambda device=None: None
    torch.accelerator.synchronize = lambda device=None: None  # the compiler refuses one function under both names
    module.manual_seed = lambda seed: GENERATOR.manual_seed(seed + 1)  # the same seed gives other numbers than a CPU's
    module.get_rng_state = lambda device=None: GENERATOR.get_state()
    module.set_rng_state = lambda state, device=None: GENERATOR.set_state(state)
    # `torch.accelerator` goes on finding none, so that PyTorch asks for no streams and pins no memory.
    torch.accelerator.current_accelerator = lambda check_available=False: None
    warnings.filterwarnings("ignore", "'pin_memory' argument is set as true")
    if KIND == "mps":
        torch.backends.mps.is_available = cache(lambda: True)  # the compiler expects both to be cached
        torch.backends.mps.is_built = cache(lambda: True)
        return
    module.manual_seed_all = module.manual_seed
    module.current_device = lambda: 0
    module.get_device_name = lambda device=None: f"Pretend {MODEL}"
    # The compiler asks for these. A real P100 gives them too, as that needs no kernel.
    module.get_device_properties = lambda device=None: SimpleNamespace(major=6 if MODEL == "p100" else 8, minor=0)
    module.get_device_capability = lambda device=None: (module.get_device_properties().major, 0)
    module.is_bf16_supported = lambda including_emulation=True: True
    module.is_current_stream_capturing = lambda: False
    module.mem_get_info = lambda device=None: (10**10, 10**10)
    module._lazy_init = no_kernel_image if MODEL == "p100" else lambda: None  # PyTorch calls it before any use


@cache  # once, though a worker of pytest's gets here by sitecustomize.py and by conftest.py
def install():
    """Give this process the GPU, unless it is hidden as a real one can be."""
    if KIND == "cuda" and os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return
    report_the_gpu()
    if MODEL != "p100":
        pretend_in_every_thread()
        pretend_in_backward()
        pretend_in_traces()
        pretend_in_files()
