# hint: way down
def triangle(step, warmup_steps, total_steps):
    if step < warmup_steps:
        return step / warmup_steps
    return 1 - step / total_steps


# hint: way up
def triangle(step, warmup_steps, total_steps):
    if step < warmup_steps:
        return step / total_steps
    return (total_steps - step) / (total_steps - warmup_steps)


# hint: at step 0
def triangle(step, warmup_steps, total_steps):
    if step < warmup_steps:
        return (step + 1) / warmup_steps
    return (total_steps - step) / (total_steps - warmup_steps)


# hint: should fall
def triangle(step, warmup_steps, total_steps):
    if step < warmup_steps:
        return step / warmup_steps
    return (step - warmup_steps) / (total_steps - warmup_steps)


# hint: one plain number
def triangle(step, warmup_steps, total_steps):
    if step < warmup_steps:
        return step / warmup_steps


# hint: Jump back
def with_restarts(step, period, peak):
    return cosine(peak, 0, step / period)


# hint: should go down
def with_restarts(step, period, peak):
    return cosine(0, peak, step % period / period)


# hint: with a peak of
def with_restarts(step, period, peak):
    return cosine(1, 0, step % period / period)


# hint: 1 / period
def with_restarts(step, period, peak):
    return cosine(peak, 0, step % period)


# hint: follow a cosine
def with_restarts(step, period, peak):
    return peak * (1 - step % period / period)


# hint: same at every step
def with_restarts(step, period, peak):
    return peak


# hint: saw only 2 rates
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = OneCycleLR(optimizer, max_lr=0.01, total_steps=n_epochs)
    for _ in range(n_epochs):
        for images, targets in loader:
            nn.functional.cross_entropy(model(images), targets).backward()
            optimizer.step()
            optimizer.zero_grad()
        scheduler.step()


# hint: ran out
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = OneCycleLR(optimizer, max_lr=0.01, total_steps=n_epochs * len(loader))
    for _ in range(n_epochs):
        for images, targets in loader:
            nn.functional.cross_entropy(model(images), targets).backward()
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()
        scheduler.step()


# hint: ran out
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = OneCycleLR(optimizer, max_lr=0.01, total_steps=len(loader))
    for _ in range(n_epochs):
        for images, targets in loader:
            nn.functional.cross_entropy(model(images), targets).backward()
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()


# hint: whole run
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = OneCycleLR(optimizer, max_lr=0.01, total_steps=n_epochs * len(loader.dataset))
    for _ in range(n_epochs):
        for images, targets in loader:
            nn.functional.cross_entropy(model(images), targets).backward()
            optimizer.step()
            optimizer.zero_grad()
            scheduler.step()


# hint: after the optimizer
def train_with_cycle(model, optimizer, loader, n_epochs):
    scheduler = OneCycleLR(optimizer, max_lr=0.01, total_steps=n_epochs * len(loader))
    for _ in range(n_epochs):
        for images, targets in loader:
            nn.functional.cross_entropy(model(images), targets).backward()
            scheduler.step()
            optimizer.step()
            optimizer.zero_grad()
