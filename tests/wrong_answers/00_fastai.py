# hint: use path.name
def species(path):
    return "cat" if str(path)[0].isupper() else "dog"


# hint: return the word
def species(path):
    return path.name[0].isupper()


# hint: so it is a cat
def species(path):
    return "cat" if path.name.isupper() else "dog"


# hint: TypeError
def species(path):
    return "cat" if path[0].isupper() else "dog"


# hint: so it is a dog
def species(path):
    return "cat" if path.name[0].isupper else "dog"


# hint: requires_grad is False
def count_trained(model):
    return sum(p.numel() for p in model.parameters())


# hint: not the tensors
def count_trained(model):
    return sum(1 for p in model.parameters() if p.requires_grad)


# hint: first dimension
def count_trained(model):
    return sum(len(p) for p in model.parameters() if p.requires_grad)


# hint: one whole number
def count_trained(model):
    return [p.numel() for p in model.parameters() if p.requires_grad]


# hint: the frozen tensors
def count_trained(model):
    return sum(p.numel() for p in model.parameters() if not p.requires_grad)


# hint: not learn.model
def count_trained(model):
    return sum(p.numel() for p in learn.model.parameters() if p.requires_grad)


# hint: another model
def count_trained(model):
    return sum(p.numel() for p in model[1].parameters())


# hint: compare with the targets
def share_right(logits, targets):
    return (logits.argmax(dim=1) == logits.argmax(dim=1)).float().mean()


# hint: Which dimension
def share_right(logits, targets):
    return (logits.argmax() == targets).float().mean()


# hint: Which dimension
def share_right(logits, targets):
    return (logits.amax(dim=1) == targets).float().mean()


# hint: from 0 to 1
def share_right(logits, targets):
    return (logits.argmax(dim=1) == targets).float().sum()


# hint: one number
def share_right(logits, targets):
    return (logits.argmax(dim=1) == targets).float()


# hint: number of photos
def share_right(logits, targets):
    return (logits.argmax(dim=1) == targets).float().sum() / logits.shape[1]
