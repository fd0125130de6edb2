# hint: four examples each
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), self.size)
        return torch.rot90(image, turns, dims=(1, 2)), turns


# hint: called __len__
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def len(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), self.size)
        return torch.rot90(image, turns, dims=(1, 2)), turns


# hint: open a photo in __getitem__
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = [Image.open(path) for path in paths], size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(self.paths[number], self.size)
        return torch.rot90(image, turns, dims=(1, 2)), turns


# hint: yours of photo 1
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = index, index % 4
        image = prepare(Image.open(self.paths[index]), self.size)
        return torch.rot90(image, turns, dims=(1, 2)), turns


# hint: yours of photo 1
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        turns, number = divmod(index, len(self.paths))
        image = prepare(Image.open(self.paths[number]), self.size)
        return torch.rot90(image, turns, dims=(1, 2)), turns


# hint: dims=(1, 2)
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), self.size)
        return torch.rot90(image, turns), turns


# hint: has 3 turns, and needs 1
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), self.size)
        return torch.rot90(image, turns, dims=(2, 1)), turns


# hint: has 0 turns, and needs 1
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), self.size)
        torch.rot90(image, turns, dims=(1, 2))
        return image, turns


# hint: number of quarter turns
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), self.size)
        return torch.rot90(image, turns, dims=(1, 2)), 90 * turns


# hint: return a pair
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), self.size)
        return torch.rot90(image, turns, dims=(1, 2))


# hint: crops in the middle
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), self.size, training=True)
        return torch.rot90(image, turns, dims=(1, 2)), turns


# hint: should have the shape
class TurnedPhotos(Dataset):
    def __init__(self, paths, size):
        self.paths, self.size = paths, size

    def __len__(self):
        return 4 * len(self.paths)

    def __getitem__(self, index):
        number, turns = divmod(index, 4)
        image = prepare(Image.open(self.paths[number]), 224)
        return torch.rot90(image, turns, dims=(1, 2)), turns


# hint: shape (3, 1, 1)
def denormalise(image):
    return image * torch.tensor(IMAGENET_STD) + torch.tensor(IMAGENET_MEAN)


# hint: undo the last step first
def denormalise(image):
    mean = torch.tensor(IMAGENET_MEAN).view(3, 1, 1)
    std = torch.tensor(IMAGENET_STD).view(3, 1, 1)
    return (image + mean) * std


# hint: undo the last step first
def denormalise(image):
    return (image - image.min()) / (image.max() - image.min())


# hint: new tensor
def denormalise(image):
    mean = torch.tensor(IMAGENET_MEAN).view(3, 1, 1)
    std = torch.tensor(IMAGENET_STD).view(3, 1, 1)
    image *= std
    image += mean
    return image


# hint: TypeError
def denormalise(image):
    return image * IMAGENET_STD + IMAGENET_MEAN


# hint: `return` missing
def denormalise(image):
    mean = torch.tensor(IMAGENET_MEAN).view(3, 1, 1)
    std = torch.tensor(IMAGENET_STD).view(3, 1, 1)
    image * std + mean


# hint: mean is still missing
def denormalise(image):
    return image * torch.tensor(IMAGENET_STD).view(3, 1, 1)


# hint: do not multiply by 255
def denormalise(image):
    mean = torch.tensor(IMAGENET_MEAN).view(3, 1, 1)
    std = torch.tensor(IMAGENET_STD).view(3, 1, 1)
    return (image * std + mean) * 255


# hint: missing from either split
def two_datasets(train_photos, valid_photos):
    classes = sorted({label for _, label in train_photos})
    train_set = PhotoDataset(train_photos, classes, 224, training=True)
    valid_set = PhotoDataset(valid_photos, classes, 224, training=False)
    return train_set, valid_set


# hint: missing from either split
def two_datasets(train_photos, valid_photos):
    classes = sorted({label for _, label in valid_photos})
    train_set = PhotoDataset(train_photos, classes, 224, training=True)
    valid_set = PhotoDataset(valid_photos, classes, 224, training=False)
    return train_set, valid_set


# hint: each name once
def two_datasets(train_photos, valid_photos):
    classes = sorted(label for _, label in train_photos + valid_photos)
    train_set = PhotoDataset(train_photos, classes, 224, training=True)
    valid_set = PhotoDataset(valid_photos, classes, 224, training=False)
    return train_set, valid_set


# hint: sorted
def two_datasets(train_photos, valid_photos):
    classes = list(dict.fromkeys(label for _, label in train_photos + valid_photos))
    train_set = PhotoDataset(train_photos, classes, 224, training=True)
    valid_set = PhotoDataset(valid_photos, classes, 224, training=False)
    return train_set, valid_set


# hint: leave the split
def two_datasets(train_photos, valid_photos):
    classes = sorted({label for _, label in train_photos + valid_photos})
    train_set = PhotoDataset(train_photos, classes, 224, training=True)
    valid_set = PhotoDataset(train_photos + valid_photos, classes, 224, training=False)
    return train_set, valid_set
