# hint: not there costs something too
def multi_label_loss(logits, targets):
    return -(targets * nn.functional.logsigmoid(logits)).mean()


# hint: use logsigmoid
def multi_label_loss(logits, targets):
    p = logits.sigmoid()
    return -(targets * p.log() + (1 - targets) * (1 - p).log()).mean()


# hint: not their sum
def multi_label_loss(logits, targets):
    signed = torch.where(targets == 1, logits, -logits)
    return -nn.functional.logsigmoid(signed).sum(dim=1).mean()


# hint: minus the logarithm
def multi_label_loss(logits, targets):
    return nn.functional.logsigmoid(torch.where(targets == 1, logits, -logits)).mean()


# hint: without
def multi_label_loss(logits, targets):
    return nn.functional.binary_cross_entropy_with_logits(logits, targets)


# hint: without
def multi_label_loss(logits, targets):
    return nn.BCEWithLogitsLoss()(logits, targets)


# hint: swapped
def multi_label_loss(logits, targets):
    return -nn.functional.logsigmoid(torch.where(targets == 1, -logits, logits)).mean()


# hint: needs its gradient
def multi_label_loss(logits, targets):
    return -nn.functional.logsigmoid(torch.where(targets == 1, logits, -logits).detach()).mean()


# hint: where the target is 1
def multi_label_loss(logits, targets):
    return -nn.functional.logsigmoid(logits.abs()).mean()


# hint: not their sum
def mean_turn_error(predicted, angles):
    one_way = (predicted - angles) % 360
    return torch.minimum(one_way, 360 - one_way).sum().item()


# hint: the shorter way
def mean_turn_error(predicted, angles):
    return (predicted - angles).abs().mean().item()


# hint: whichever way they go
def mean_turn_error(predicted, angles):
    return ((predicted - angles) % 360).mean().item()


# hint: take the remainder
def mean_turn_error(predicted, angles):
    distance = (predicted - angles).abs()
    return torch.minimum(distance, 360 - distance).mean().item()


# hint: a probability of its own
def named_classes(logits, classes, threshold):
    return [name for name, p in zip(classes, logits.softmax(dim=0), strict=True) if p > threshold]


# hint: the threshold that you are given
def named_classes(logits, classes, threshold):
    return [name for name, logit in zip(classes, logits, strict=True) if logit > 0]


# hint: a probability of its own
def named_classes(logits, classes, threshold):
    return [classes[logits.argmax()]]
