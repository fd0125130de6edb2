# hint: nothing moved
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    self.velocities[i] = self.momentum * self.velocities[i] + parameter.grad
                    parameter = parameter - self.lr * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: nothing moved
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = parameters, lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    self.velocities[i] = self.momentum * self.velocities[i] + parameter.grad
                    parameter -= self.lr * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: Keep the velocity
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    velocity = self.momentum * self.velocities[i] + parameter.grad
                    parameter -= self.lr * velocity

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: the first step should take
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    self.velocities[i] = self.momentum * self.velocities[i] + (1 - self.momentum) * parameter.grad
                    parameter -= self.lr * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: velocity of its own
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocity = 0

    def step(self):
        with torch.no_grad():
            for parameter in self.parameters:
                if parameter.grad is not None:
                    self.velocity = self.momentum * self.velocity + parameter.grad
                    parameter -= self.lr * self.velocity

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: to None
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    self.velocities[i] = self.momentum * self.velocities[i] + parameter.grad
                    parameter -= self.lr * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            if parameter.grad is not None:
                parameter.grad.zero_()


# hint: of your cell raised
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.requires_grad:
                    self.velocities[i] = self.momentum * self.velocities[i] + parameter.grad
                    parameter -= self.lr * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: each group's own
def scale_rates(optimizer, factor):
    optimizer.param_groups[0]["lr"] *= factor


# hint: no rate changed
def scale_rates(optimizer, factor):
    optimizer.defaults["lr"] *= factor


# hint: each group's own
def scale_rates(optimizer, factor):
    for group in optimizer.param_groups:
        group["lr"] = factor


# hint: leave the body frozen
def make_optimizer(model):
    model.requires_grad_(True)
    return torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], **FASTAI_ADAM)


# hint: head has to train
def make_optimizer(model):
    return torch.optim.AdamW([p for p in model.parameters() if not p.requires_grad], **FASTAI_ADAM)


# hint: fastai's settings
def make_optimizer(model):
    return torch.optim.AdamW(model.parameters())
