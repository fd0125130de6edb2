# hint: run backwards
def layerwise_optimizer(layers, lr, factor):
    groups = []
    for layer in layers:
        groups.append({"params": [p for p in layer.parameters() if p.ndim > 1], "lr": lr, "weight_decay": 0.01})
        groups.append({"params": [p for p in layer.parameters() if p.ndim == 1], "lr": lr, "weight_decay": 0.0})
        lr = lr * factor
    return AdamW(groups)


# hint: last layer should have the rate
def layerwise_optimizer(layers, lr, factor):
    groups = []
    for layer in reversed(layers):
        lr = lr * factor
        groups.append({"params": [p for p in layer.parameters() if p.ndim > 1], "lr": lr, "weight_decay": 0.01})
        groups.append({"params": [p for p in layer.parameters() if p.ndim == 1], "lr": lr, "weight_decay": 0.0})
    return AdamW(groups)


# hint: the rates should be
def layerwise_optimizer(layers, lr, factor):
    groups = []
    for layer in reversed(layers):
        groups.append({"params": [p for p in layer.parameters() if p.ndim > 1], "lr": lr, "weight_decay": 0.01})
        groups.append({"params": [p for p in layer.parameters() if p.ndim == 1], "lr": lr, "weight_decay": 0.0})
        lr = lr / 2
    return AdamW(groups)


# hint: the biases decay
def layerwise_optimizer(layers, lr, factor):
    return AdamW([{"params": layer.parameters(), "lr": lr * factor**i} for i, layer in enumerate(reversed(layers))])


# hint: not by name
def layerwise_optimizer(layers, lr, factor):
    groups = []
    for layer in reversed(layers):
        groups.append({"params": [layer.weight], "lr": lr, "weight_decay": 0.01})
        groups.append({"params": [layer.bias], "lr": lr, "weight_decay": 0.0})
        lr = lr * factor
    return AdamW(groups)


# hint: frozen layer is left out
def layerwise_optimizer(layers, lr, factor):
    groups = []
    for layer in reversed(layers):
        trainable = [p for p in layer.parameters() if p.requires_grad]
        groups.append({"params": [p for p in trainable if p.ndim > 1], "lr": lr, "weight_decay": 0.01})
        groups.append({"params": [p for p in trainable if p.ndim == 1], "lr": lr, "weight_decay": 0.0})
        lr = lr * factor
    return AdamW(groups)


# hint: in no group
def layerwise_optimizer(layers, lr, factor):
    groups = []
    for layer in reversed(layers):
        groups.append({"params": [p for p in layer.parameters() if p.ndim == 2], "lr": lr, "weight_decay": 0.01})
        groups.append({"params": [p for p in layer.parameters() if p.ndim == 1], "lr": lr, "weight_decay": 0.0})
        lr = lr * factor
    return AdamW(groups)


# hint: the same rate
def layerwise_optimizer(layers, lr, factor):
    return AdamW(nn.Sequential(*layers).parameters(), lr=lr)


# hint: every one of its param_groups
def left_out(model, optimizer):
    held = set(optimizer.param_groups[0]["params"])
    return [name for name, p in model.named_parameters() if p.requires_grad and p not in held]


# hint: frozen parameter
def left_out(model, optimizer):
    held = {p for group in optimizer.param_groups for p in group["params"]}
    return [name for name, p in model.named_parameters() if p not in held]


# hint: return the names
def left_out(model, optimizer):
    held = {p for group in optimizer.param_groups for p in group["params"]}
    return [p for p in model.parameters() if p.requires_grad and p not in held]


# hint: Return the others
def left_out(model, optimizer):
    held = {p for group in optimizer.param_groups for p in group["params"]}
    return [name for name, p in model.named_parameters() if p.requires_grad and p in held]


# hint: holds the head alone
def left_out(model, optimizer):
    return [name for name, p in model.named_parameters() if not p.requires_grad]


# hint: should not decay
def two_groups(model, lr):
    return AdamW(model.parameters(), lr=lr)


# hint: should still decay
def two_groups(model, lr):
    return AdamW(model.parameters(), lr=lr, weight_decay=0.0)


# hint: does not hold the biases
def two_groups(model, lr):
    parameters = model.parameters()
    weights = [p for p in parameters if p.ndim > 1]
    others = [p for p in parameters if p.ndim <= 1]
    return AdamW([{"params": weights}, {"params": others, "weight_decay": 0.0, "lr": lr}], lr=lr)


# hint: rate that you are given
def two_groups(model, lr):
    weights = [p for p in model.parameters() if p.ndim > 1]
    others = [p for p in model.parameters() if p.ndim == 1]
    return AdamW([{"params": weights}, {"params": others, "weight_decay": 0.0}])
