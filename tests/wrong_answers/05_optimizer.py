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


# hint: the whole gradient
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


# hint: use the momentum
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    self.velocities[i] = 0.5 * self.velocities[i] + parameter.grad
                    parameter -= self.lr * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: use the momentum
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    self.velocities[i] = 0.9 * self.velocities[i] + parameter.grad
                    parameter -= self.lr * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: with lr = 0.125
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    self.velocities[i] = self.momentum * self.velocities[i] + parameter.grad
                    parameter -= 0.25 * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: uphill
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    self.velocities[i] = self.momentum * self.velocities[i] + parameter.grad
                    parameter += self.lr * self.velocities[i]

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: the whole velocity
class Momentum:
    def __init__(self, parameters, lr, momentum):
        self.parameters, self.lr, self.momentum = list(parameters), lr, momentum
        self.velocities = [torch.zeros_like(p) for p in self.parameters]

    def step(self):
        with torch.no_grad():
            for i, parameter in enumerate(self.parameters):
                if parameter.grad is not None:
                    parameter -= self.lr * (self.momentum * self.velocities[i] + parameter.grad)
                    self.velocities[i] = parameter.grad

    def zero_grad(self):
        for parameter in self.parameters:
            parameter.grad = None


# hint: without
class Momentum:
    def __init__(self, parameters, lr, momentum):
        optimizer = torch.optim.SGD(parameters, lr, momentum)
        self.step, self.zero_grad = optimizer.step, optimizer.zero_grad


# hint: pile up
def minimise(loss_of, weight, lr, steps):
    optimizer = AdamW([weight], lr=lr, betas=(0.9, 0.99), eps=1e-5, weight_decay=0.01)
    for _ in range(steps):
        loss_of(weight).backward()
        optimizer.step()


# hint: Make it once
def minimise(loss_of, weight, lr, steps):
    for _ in range(steps):
        optimizer = AdamW([weight], lr=lr, betas=(0.9, 0.99), eps=1e-5, weight_decay=0.01)
        loss_of(weight).backward()
        optimizer.step()
        optimizer.zero_grad()


# hint: betas and eps. Pass
def minimise(loss_of, weight, lr, steps):
    optimizer = AdamW([weight], lr=lr, weight_decay=0.01)
    for _ in range(steps):
        loss_of(weight).backward()
        optimizer.step()
        optimizer.zero_grad()


# hint: PyTorch's eps
def minimise(loss_of, weight, lr, steps):
    optimizer = AdamW([weight], lr=lr, betas=(0.9, 0.99), weight_decay=0.01)
    for _ in range(steps):
        loss_of(weight).backward()
        optimizer.step()
        optimizer.zero_grad()


# hint: PyTorch's betas.
def minimise(loss_of, weight, lr, steps):
    optimizer = AdamW([weight], lr=lr, eps=1e-5, weight_decay=0.01)
    for _ in range(steps):
        loss_of(weight).backward()
        optimizer.step()
        optimizer.zero_grad()


# hint: did not decay
def minimise(loss_of, weight, lr, steps):
    optimizer = torch.optim.Adam([weight], lr=lr, betas=(0.9, 0.99), eps=1e-5)
    for _ in range(steps):
        loss_of(weight).backward()
        optimizer.step()
        optimizer.zero_grad()


# hint: nothing moved
def minimise(loss_of, weight, lr, steps):
    optimizer = AdamW([weight], lr=lr, betas=(0.9, 0.99), eps=1e-5, weight_decay=0.01)
    for _ in range(steps):
        loss_of(weight).backward()
        optimizer.zero_grad()
        optimizer.step()


# hint: `steps` steps
def minimise(loss_of, weight, lr, steps):
    optimizer = AdamW([weight], lr=lr, betas=(0.9, 0.99), eps=1e-5, weight_decay=0.01)
    for _ in range(6):
        loss_of(weight).backward()
        optimizer.step()
        optimizer.zero_grad()


# hint: your `lr`
def minimise(loss_of, weight, lr, steps):
    optimizer = AdamW([weight], betas=(0.9, 0.99), eps=1e-5, weight_decay=0.01)
    for _ in range(steps):
        loss_of(weight).backward()
        optimizer.step()
        optimizer.zero_grad()


# hint: leave the backbone frozen
def optimizer_for(model):
    model.requires_grad_(True)
    return AdamW(model.parameters(), betas=(0.9, 0.99), eps=1e-5)


# hint: head has to train
def optimizer_for(model):
    return AdamW([p for p in model.parameters() if not p.requires_grad], betas=(0.9, 0.99), eps=1e-5)


# hint: keep fastai's
def optimizer_for(model):
    return AdamW(model.parameters())


# hint: return an AdamW
def optimizer_for(model):
    return torch.optim.Adam(model.parameters(), betas=(0.9, 0.99), eps=1e-5)
