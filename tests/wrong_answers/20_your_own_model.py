# hint: passes over every name
def body_of(weights):
    body = timm.create_model(NAME, num_classes=0)
    body.load_state_dict(weights, strict=False)
    return body.eval()


# hint: Which mode
def body_of(weights):
    body = timm.create_model(NAME, num_classes=0)
    body.load_state_dict({name.removeprefix("body.model."): weights[name] for name in weights}, strict=False)
    return body


# hint: return the model itself
def body_of(weights):
    body = timm.create_model(NAME, num_classes=0).eval()
    return body.load_state_dict({name.removeprefix("body.model."): weights[name] for name in weights}, strict=False)


# hint: that you are given
def body_of(weights):
    return learn.model[0].model.eval()


# hint: decay
def make_optimizer(model):
    return torch.optim.AdamW(model.parameters(), 1e-3, betas=(0.9, 0.99), eps=1e-5)


# hint: eps
def make_optimizer(model):
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1]},
        {"params": [p for p in model.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, 1e-3, betas=(0.9, 0.99))


# hint: return the optimizer
def make_optimizer(model):
    torch.optim.AdamW(model.parameters(), 1e-3, betas=(0.9, 0.99), eps=1e-5)


# hint: an average
def worst_recall(logits, targets):
    return (logits.argmax(dim=1) == targets).float().mean()


# hint: by their targets
def worst_recall(logits, targets):
    predicted = logits.argmax(dim=1)
    return min((targets[predicted == number] == number).float().mean() for number in targets.unique())


# hint: no photos
def worst_recall(logits, targets):
    is_right = (logits.argmax(dim=1) == targets).float()
    return min(is_right[targets == number].mean() for number in range(logits.shape[1]))
