# hint: return a Subset
def first_of_each(dataset, n):
    return [place for place, target in enumerate(dataset.targets) if dataset.targets[:place].count(target) < n]


# hint: loads items
def first_of_each(dataset, n):
    counts, places = {}, []
    for place in range(len(dataset)):
        _, target = dataset[place]
        counts[target] = counts.get(target, 0) + 1
        if counts[target] <= n:
            places.append(place)
    return Subset(dataset, places)


# hint: you kept [0, 1, 2, 3, 4, 5]
def first_of_each(dataset, n):
    return Subset(dataset, range(n * len(dataset.classes)))


# hint: you kept [0, 3, 4]
def first_of_each(dataset, n):
    counts, places = {}, []
    for place, target in enumerate(dataset.targets):
        counts[target] = counts.get(target, 0) + 1
        if counts[target] < n:
            places.append(place)
    return Subset(dataset, places)


# hint: Is a logarithm missing
def loss_of(logits, targets):
    return nn.functional.nll_loss(logits.softmax(dim=1), targets)


# hint: rounded to zero
def loss_of(logits, targets):
    return nn.functional.nll_loss(logits.softmax(dim=1).log(), targets)


# hint: a sure and right answer costs
def loss_of(logits, targets):
    return nn.functional.cross_entropy(logits.softmax(dim=0), targets)


# hint: using the targets
def loss_of(logits, targets):
    return nn.functional.cross_entropy(logits.detach(), logits.argmax(dim=1))


# hint: no gradient
def loss_of(logits, targets):
    return nn.functional.cross_entropy(logits.detach(), targets)


# hint: the sum over the batch
def loss_of(logits, targets):
    return nn.functional.cross_entropy(logits, targets, reduction="sum")


# hint: BatchNorm still uses
def accuracy_of(model, batches):
    model.requires_grad_(False)
    right = [model(images).argmax(dim=1) == targets for images, targets in batches]
    return torch.cat(right).float().mean().item()


# hint: BatchNorm still uses
def accuracy_of(model, batches):
    with torch.inference_mode():
        right = [model(images).argmax(dim=1) == targets for images, targets in batches]
    return torch.cat(right).float().mean().item()


# hint: BatchNorm still uses
def accuracy_of(model, batches):
    images, targets = map(torch.cat, zip(*batches))
    with torch.no_grad():
        return (model(images).argmax(dim=1) == targets).float().mean().item()


# hint: you return 0.5
def accuracy_of(model, batches):
    images, targets = next(iter(batches))
    return (model.eval()(images).argmax(dim=1) == targets).float().mean().item()


# hint: 2 of 5
def overall(batches):
    return 0.75


# hint: count equally
def overall(batches):
    return torch.cat(batches[:-1]).float().mean().item()


# hint: count equally
def overall(batches):
    return sum(right.sum().item() for right in batches) / len(batches)


# hint: count equally
def overall(batches):
    return sum(right.sum().item() for right in batches) / (len(batches) * len(batches[0]))
