# hint: a coin for each image
def random_mirror(images, chance):
    return images.flip(-1) if torch.rand(1) < chance else images


# hint: without
def random_mirror(images, chance):
    return torch.stack([v2.RandomHorizontalFlip(chance)(image) for image in images])


# hint: upside down
def random_mirror(images, chance):
    return torch.where(torch.rand(len(images), 1, 1, 1) < chance, images.flip(2), images)


# hint: itself or its mirror image
def random_mirror(images, chance):
    return torch.where(torch.rand(images.shape) < chance, images.flip(-1), images)


# hint: return a new one
def random_mirror(images, chance):
    heads = torch.rand(len(images)) < chance
    images[heads] = images[heads].flip(-1)
    return images


# hint: about half
def random_mirror(images, chance):
    return torch.where(torch.randn(len(images), 1, 1, 1) < chance, images.flip(-1), images)


# hint: that you are given
def random_mirror(images, chance):
    return torch.where(torch.rand(len(images), 1, 1, 1) < 0.5, images.flip(-1), images)


# hint: the share that is kept
def random_mirror(images, chance):
    return torch.where(torch.rand(len(images), 1, 1, 1) < chance, images, images.flip(-1))


# hint: those are logits
def mirror_tta(model, images):
    return (model(images) + model(images.flip(-1))) / 2


# hint: softmax first
def mirror_tta(model, images):
    return ((model(images) + model(images.flip(-1))) / 2).softmax(dim=1)


# hint: halve it
def mirror_tta(model, images):
    return model(images).softmax(dim=1) + model(images.flip(-1)).softmax(dim=1)


# hint: upside down
def mirror_tta(model, images):
    return (model(images).softmax(dim=1) + model(images.flip(2)).softmax(dim=1)) / 2


# hint: the plain view too
def mirror_tta(model, images):
    return model(images.flip(-1)).softmax(dim=1)


# hint: still needs normalised
def make_transform(training):
    steps = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    return v2.Compose([*steps, v2.ColorJitter(0.2, 0.2)] if training else steps)


# hint: keep the augmentation
def make_transform(training):
    return v2.Compose([v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(IMAGENET_MEAN, IMAGENET_STD)])


# hint: validation was right
def make_transform(training):
    steps = [v2.ColorJitter(0.2, 0.2), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]
    return v2.Compose([*steps, v2.Normalize(IMAGENET_MEAN, IMAGENET_STD)])


# hint: What does it get here
def make_transform(training):
    steps = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(IMAGENET_MEAN, IMAGENET_STD)]
    return v2.Compose([*steps, v2.ColorJitter(0.05, 0.05)] if training else steps)
