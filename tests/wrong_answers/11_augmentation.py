# hint: the wrong way
def shift(images, right, down):
    n, _, height, width = images.shape
    matrix = torch.tensor([[1, 0, 2 * right / (width - 1)], [0, 1, 2 * down / (height - 1)]])
    grid = nn.functional.affine_grid(matrix.repeat(n, 1, 1), images.shape, align_corners=True)
    return nn.functional.grid_sample(images, grid, align_corners=True)


# hint: 2 / (width - 1)
def shift(images, right, down):
    n, _, height, width = images.shape
    matrix = torch.tensor([[1, 0, -2 * right / width], [0, 1, -2 * down / height]])
    grid = nn.functional.affine_grid(matrix.repeat(n, 1, 1), images.shape, align_corners=True)
    return nn.functional.grid_sample(images, grid, align_corners=True)


# hint: should be black
def shift(images, right, down):
    n, _, height, width = images.shape
    matrix = torch.tensor([[1, 0, -2 * right / (width - 1)], [0, 1, -2 * down / (height - 1)]])
    return resample(images, make_grid(images, (height, width), matrix.repeat(n, 1, 1)))


# hint: 2 / (height - 1)
def shift(images, right, down):
    n, _, height, width = images.shape
    matrix = torch.tensor([[1, 0, -2 * right / (width - 1)], [0, 1, -2 * down / (width - 1)]])
    return resample(images, make_grid(images, (height, width), matrix.repeat(n, 1, 1)), "zeros")


# hint: to both functions
def shift(images, right, down):
    n, _, height, width = images.shape
    matrix = torch.tensor([[1, 0, -2 * right / (width - 1)], [0, 1, -2 * down / (height - 1)]])
    grid = nn.functional.affine_grid(matrix.repeat(n, 1, 1), images.shape, align_corners=True)
    return nn.functional.grid_sample(images, grid, align_corners=False)


# hint: a coin for each image
def random_mirror(images):
    return images.flip(-1) if torch.rand(1) < 0.5 else images


# hint: the last dimension
def random_mirror(images):
    return torch.where(torch.rand(len(images), 1, 1, 1) < 0.5, images.flip(2), images)


# hint: itself or its mirror image
def random_mirror(images):
    return torch.where(torch.rand(images.shape) < 0.5, images.flip(-1), images)


# hint: return a new one
def random_mirror(images):
    heads = torch.rand(len(images)) < 0.5
    images[heads] = images[heads].flip(-1)
    return images


# hint: one half
def random_mirror(images):
    return torch.where(torch.randn(len(images), 1, 1, 1) < 0.5, images.flip(-1), images)


# hint: still needs normalised
def model_input(images, augment, draws):
    return augment.apply(images, draws)


# hint: What does it get here
def model_input(images, augment, draws):
    return augment.apply(normalize(images, IMAGENET_MEAN, IMAGENET_STD).clamp(0, 1), draws)


# hint: as they are given
def model_input(images, augment, draws):
    return normalize(augment.apply(images), IMAGENET_MEAN, IMAGENET_STD)
