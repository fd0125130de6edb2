# hint: before super().__init__
class Triangle(LRScheduler):
    def __init__(self, optimizer, warmup_steps, total_steps):
        super().__init__(optimizer)
        self.warmup_steps, self.total_steps = warmup_steps, total_steps

    def get_lr(self):
        n = self.last_epoch
        if n < self.warmup_steps:
            height = n / self.warmup_steps
        else:
            height = (self.total_steps - n) / (self.total_steps - self.warmup_steps)
        return [height * peak for peak in self.base_lrs]


# hint: call super()
class Triangle(LRScheduler):
    def __init__(self, optimizer, warmup_steps, total_steps):
        self.warmup_steps, self.total_steps = warmup_steps, total_steps

    def get_lr(self):
        n = self.last_epoch
        if n < self.warmup_steps:
            height = n / self.warmup_steps
        else:
            height = (self.total_steps - n) / (self.total_steps - self.warmup_steps)
        return [height * peak for peak in self.base_lrs]


# hint: way down
class Triangle(LRScheduler):
    def __init__(self, optimizer, warmup_steps, total_steps):
        self.warmup_steps, self.total_steps = warmup_steps, total_steps
        super().__init__(optimizer)

    def get_lr(self):
        n = self.last_epoch
        if n < self.warmup_steps:
            height = n / self.warmup_steps
        else:
            height = 1 - n / self.total_steps
        return [height * peak for peak in self.base_lrs]


# hint: peak of its own
class Triangle(LRScheduler):
    def __init__(self, optimizer, warmup_steps, total_steps):
        self.warmup_steps, self.total_steps = warmup_steps, total_steps
        super().__init__(optimizer)

    def get_lr(self):
        n = self.last_epoch
        if n < self.warmup_steps:
            height = n / self.warmup_steps
        else:
            height = (self.total_steps - n) / (self.total_steps - self.warmup_steps)
        return [height for _ in self.base_lrs]


# hint: return a list
class Triangle(LRScheduler):
    def __init__(self, optimizer, warmup_steps, total_steps):
        self.warmup_steps, self.total_steps = warmup_steps, total_steps
        super().__init__(optimizer)

    def get_lr(self):
        n = self.last_epoch
        if n < self.warmup_steps:
            height = n / self.warmup_steps
        else:
            height = (self.total_steps - n) / (self.total_steps - self.warmup_steps)
        return height * self.base_lrs[0]


# hint: first rates
class Triangle(LRScheduler):
    def __init__(self, optimizer, warmup_steps, total_steps):
        self.warmup_steps, self.total_steps = warmup_steps, total_steps
        super().__init__(optimizer)

    def get_lr(self):
        n = self.last_epoch
        if n < self.warmup_steps:
            height = n / self.warmup_steps
        else:
            height = (self.total_steps - n) / (self.total_steps - self.warmup_steps)
        return [height * group["lr"] for group in self.optimizer.param_groups]


# hint: 1, 2 and 1
def three_stages(model):
    first, second = fine_tune_stages(model, 2)
    return [first, second, fine_tune_stages(model, 2, lr=2e-4)[1]]


# hint: each layer group
def three_stages(model):
    first, second = fine_tune_stages(model, 2)
    gentler = second.rates[-1] / 10
    return [first, second, Stage(False, 1, gentler, second.warmup, second.div)]


# hint: each layer group
def three_stages(model):
    first, second = fine_tune_stages(model, 2)
    gentler = [1e-6, 1e-5, 1e-4]
    return [first, second, Stage(False, 1, gentler, second.warmup, second.div)]


# hint: a tenth
def three_stages(model):
    first, second = fine_tune_stages(model, 2)
    gentler = [rate / 10 for rate in first.rates]
    return [first, second, Stage(False, 1, gentler, second.warmup, second.div)]


# hint: only the first
def three_stages(model):
    first, second = fine_tune_stages(model, 2)
    gentler = [rate / 10 for rate in second.rates]
    return [first, second, Stage(True, 1, gentler, second.warmup, second.div)]


# hint: saw only 2 rates
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = one_cycle(optimizer, n_epochs)
    for _ in epochs(model, loader, loader, make_step(model, optimizer), n_epochs):
        scheduler.step()


# hint: ran out
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = one_cycle(optimizer, n_epochs * len(loader))
    step = make_step(model, optimizer, scheduler)
    for _ in epochs(model, loader, loader, step, n_epochs):
        scheduler.step()


# hint: loop over
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = one_cycle(optimizer, n_epochs * len(loader))
    step = make_step(model, optimizer, scheduler)
    epochs(model, loader, loader, step, n_epochs)


# hint: whole run
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = one_cycle(optimizer, n_epochs * len(loader.dataset))
    step = make_step(model, optimizer, scheduler)
    return list(epochs(model, loader, loader, step, n_epochs))
