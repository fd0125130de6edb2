# hint: without
def batches_of(dataset, batch_size):
    yield from DataLoader(dataset, batch_size)


# hint: in batches of 2
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset) + 1, batch_size):
        examples = [dataset[index] for index in range(start, min(start + batch_size, len(dataset)))]
        images = torch.stack([image for image, target in examples]) if examples else torch.empty(0)
        yield images, torch.tensor([target for image, target in examples])


# hint: no slice
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        stop = min(start + batch_size, len(dataset))
        examples = dataset[start:stop]
        images = torch.stack([image for image, target in examples])
        targets = torch.tensor([target for image, target in examples])
        yield images, targets


# hint: with yield
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        stop = min(start + batch_size, len(dataset))
        examples = [dataset[index] for index in range(start, stop)]
        images = torch.stack([image for image, target in examples])
        targets = torch.tensor([target for image, target in examples])
        return images, targets


# hint: with yield
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        print(start)


# hint: end with the short batch
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset) - batch_size + 1, batch_size):
        stop = min(start + batch_size, len(dataset))
        examples = [dataset[index] for index in range(start, stop)]
        images = torch.stack([image for image, target in examples])
        targets = torch.tensor([target for image, target in examples])
        yield images, targets


# hint: stop at len(dataset)
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        stop = start + batch_size
        examples = [dataset[index] for index in range(start, stop)]
        images = torch.stack([image for image, target in examples])
        targets = torch.tensor([target for image, target in examples])
        yield images, targets


# hint: not a list of examples
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        stop = min(start + batch_size, len(dataset))
        examples = [dataset[index] for index in range(start, stop)]
        images = torch.stack([image for image, target in examples])
        targets = torch.tensor([target for image, target in examples])
        yield examples


# hint: should be a tensor
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        stop = min(start + batch_size, len(dataset))
        examples = [dataset[index] for index in range(start, stop)]
        images = [image for image, target in examples]
        targets = torch.tensor([target for image, target in examples])
        yield images, targets


# hint: should have the shape
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        stop = min(start + batch_size, len(dataset))
        examples = [dataset[index] for index in range(start, stop)]
        images = torch.cat([image for image, target in examples])
        targets = torch.tensor([target for image, target in examples])
        yield images, targets


# hint: not torch.Tensor
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        stop = min(start + batch_size, len(dataset))
        examples = [dataset[index] for index in range(start, stop)]
        images = torch.stack([image for image, target in examples])
        targets = torch.Tensor([target for image, target in examples])
        yield images, targets


# hint: fetch each example once
def batches_of(dataset, batch_size):
    for start in range(0, len(dataset), batch_size):
        stop = min(start + batch_size, len(dataset))
        examples = [dataset[index] for index in range(start, stop)]
        images = torch.stack([image for image, target in examples])
        targets = torch.tensor([dataset[index][1] for index in range(start, stop)])
        yield images, targets


# hint: of the draws
def balancing_weights(targets):
    counts = {target: targets.count(target) for target in set(targets)}
    return [1 - counts[target] / len(targets) for target in targets]


# hint: of the draws
def balancing_weights(targets):
    counts = {target: targets.count(target) for target in set(targets)}
    return [counts[target] / len(targets) for target in targets]


# hint: not one for each class
def balancing_weights(targets):
    counts = {target: targets.count(target) for target in set(targets)}
    return [1 / count for count in counts.values()]


# hint: not one for each class
def balancing_weights(targets):
    counts = {target: targets.count(target) for target in set(targets)}
    return {target: 1 / counts[target] for target in targets}


# hint: above zero
def balancing_weights(targets):
    counts = {target: targets.count(target) for target in set(targets)}
    return [1 // counts[target] for target in targets]


# hint: `return` missing
def balancing_weights(targets):
    counts = {target: targets.count(target) for target in set(targets)}
    [1 / counts[target] for target in targets]


# hint: line up
def validation_loader(dataset, batch_size):
    return DataLoader(dataset, batch_size, shuffle=True)


# hint: only 48 of 50
def validation_loader(dataset, batch_size):
    return DataLoader(dataset, batch_size, drop_last=True)


# hint: keep the batch size
def validation_loader(dataset, batch_size):
    return DataLoader(dataset, 1, drop_last=True)


# hint: keep the batch size
def validation_loader(dataset, batch_size):
    return DataLoader(dataset, 8)
