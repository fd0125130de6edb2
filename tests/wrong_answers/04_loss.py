# hint: use log_softmax
def my_cross_entropy(logits, targets):
    log_probabilities = logits.softmax(dim=1).log()
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets].mean()


# hint: use log_softmax
def my_cross_entropy(logits, targets):
    log_probabilities = (logits.softmax(dim=1) + 1e-9).log()
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets].mean()


# hint: along each row
def my_cross_entropy(logits, targets):
    log_probabilities = logits.log_softmax(dim=0)
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets].mean()


# hint: own target's column
def my_cross_entropy(logits, targets):
    log_probabilities = logits.log_softmax(dim=1)
    rows = torch.arange(len(targets))
    return -log_probabilities[:, targets].mean()


# hint: minus that
def my_cross_entropy(logits, targets):
    log_probabilities = logits.log_softmax(dim=1)
    rows = torch.arange(len(targets))
    return log_probabilities[rows, targets].mean()


# hint: not the sum
def my_cross_entropy(logits, targets):
    log_probabilities = logits.log_softmax(dim=1)
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets].sum()


# hint: should have the shape ()
def my_cross_entropy(logits, targets):
    log_probabilities = logits.log_softmax(dim=1)
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets]


# hint: should be a tensor
def my_cross_entropy(logits, targets):
    log_probabilities = logits.log_softmax(dim=1)
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets].mean().item()


# hint: without
def my_cross_entropy(logits, targets):
    return nn.functional.cross_entropy(logits, targets)


# hint: without
def my_cross_entropy(logits, targets):
    return nn.CrossEntropyLoss()(logits, targets)


# hint: without
def my_cross_entropy(logits, targets):
    return loss_func(logits, targets)


# hint: without
def my_cross_entropy(logits, targets):
    return nn.functional.nll_loss(logits.log_softmax(dim=1), targets)


# hint: without
def my_cross_entropy(logits, targets):
    return nn.functional.cross_entropy(logits.detach(), logits.argmax(1))


# hint: use the targets
def my_cross_entropy(logits, targets):
    log_probabilities = logits.log_softmax(dim=1)
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, logits.argmax(1)].mean()


# hint: do not detach
def my_cross_entropy(logits, targets):
    log_probabilities = logits.detach().log_softmax(dim=1)
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets].mean()


# hint: take the logarithm
def my_cross_entropy(logits, targets):
    log_probabilities = logits.softmax(dim=1)
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets].mean()


# hint: its gradient is not
def my_cross_entropy(logits, targets):
    log_probabilities = logits - logits.logsumexp(dim=1, keepdim=True).detach()
    rows = torch.arange(len(targets))
    return -log_probabilities[rows, targets].mean()


# hint: clear the gradients
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= rate * parameter.grad
    return loss.item()


# hint: went uphill
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter += rate * parameter.grad
                parameter.grad = None
    return loss.item()


# hint: nothing moved
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter = parameter - rate * parameter.grad
                parameter.grad = None
    return loss.item()


# hint: nothing moved
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= rate * parameter.grad
                parameter.grad = None
    return loss.item()


# hint: in-place operation
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    for parameter in model.parameters():
        if parameter.grad is not None:
            parameter -= rate * parameter.grad
    return loss.item()


# hint: TypeError
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter -= rate * parameter.grad
            parameter.grad = None
    return loss.item()


# hint: plain number
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= rate * parameter.grad
                parameter.grad = None
    return loss


# hint: use the `rate`
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= 0.5 * parameter.grad
                parameter.grad = None
    return loss.item()


# hint: use the `rate`
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= 0.01 * parameter.grad
                parameter.grad = None
    return loss.item()


# hint: use the `rate`
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= parameter.grad
                parameter.grad = None
    return loss.item()


# hint: not the sum
def sgd_step(model, inputs, targets, rate):
    loss = nn.functional.cross_entropy(model(inputs), targets, reduction="sum")
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= rate * parameter.grad
                parameter.grad = None
    return loss.item()


# hint: before the update
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= rate * parameter.grad
                parameter.grad = None
    return loss_func(model(inputs), targets).item()


# hint: `return` missing
def sgd_step(model, inputs, targets, rate):
    loss = loss_func(model(inputs), targets)
    loss.backward()
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.grad is not None:
                parameter -= rate * parameter.grad
                parameter.grad = None


# hint: without
def sgd_step(model, inputs, targets, rate):
    optimizer = torch.optim.SGD(model.parameters(), lr=rate)
    loss = loss_func(model(inputs), targets)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    return loss.item()


# hint: add up to 1
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits, targets), logits


# hint: add up to 1
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits, targets), logits.softmax(dim=0)


# hint: What does cross_entropy do first
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits.softmax(dim=0), targets), logits.softmax(dim=1)


# hint: the loss and the probabilities
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits, targets)


# hint: use the targets
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits.detach(), logits.argmax(1)), logits.softmax(dim=1)


# hint: use the targets
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits, logits.argmax(1)), logits.softmax(dim=1)


# hint: Do not detach
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits.detach(), targets), logits.softmax(dim=1)


# hint: take the mean
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits, targets, reduction="sum"), logits.softmax(dim=1)


# hint: that the logits stand for
def loss_and_probabilities(logits, targets):
    return nn.functional.cross_entropy(logits, targets), logits.softmax(dim=1).softmax(dim=1)
