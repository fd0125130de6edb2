# hint: method called __len__
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        self.transform = transform

    def len(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.transform(open_image(path)), self.classes.index(path.parent.name)


# hint: there are 5 photos
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        self.transform = transform

    def __len__(self):
        return len(self.classes)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.transform(open_image(path)), self.classes.index(path.parent.name)


# hint: each folder's name once
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = sorted(path.parent.name for path in self.paths)
        self.transform = transform

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.transform(open_image(path)), self.classes.index(path.parent.name)


# hint: not its name
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        self.transform = transform

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.transform(open_image(path)), path.parent.name


# hint: open the photo
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        self.transform = transform

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.transform(path), self.classes.index(path.parent.name)


# hint: through the transform
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        self.transform = transform

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return open_image(path), self.classes.index(path.parent.name)


# hint: converts them to RGB
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        self.transform = transform

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.transform(Image.open(path)), self.classes.index(path.parent.name)


# hint: return a pair
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        self.transform = transform

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.transform(open_image(path))


# hint: same crop
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        self.images = [transform(open_image(path)) for path in self.paths]

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.images[index], self.classes.index(path.parent.name)


# hint: AttributeError
class FolderDataset(Dataset):
    def __init__(self, folder, transform):
        self.paths = sorted(folder.glob("*/*.jpg"))
        self.classes = make_vocab(path.parent.name for path in self.paths)
        transform = transform

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        path = self.paths[index]
        return self.transform(open_image(path)), self.classes.index(path.parent.name)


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


# hint: missing from either split
def two_datasets(train_paths, valid_paths):
    train_labels = [label_from_name(path) for path in train_paths]
    valid_labels = [label_from_name(path) for path in valid_paths]
    classes = make_vocab(train_labels)
    train_set = ImageDataset(train_paths, train_labels, classes, train_transforms())
    valid_set = ImageDataset(valid_paths, valid_labels, classes, valid_transforms())
    return train_set, valid_set


# hint: missing from either split
def two_datasets(train_paths, valid_paths):
    train_labels = [label_from_name(path) for path in train_paths]
    valid_labels = [label_from_name(path) for path in valid_paths]
    classes = make_vocab(valid_labels)
    train_set = ImageDataset(train_paths, train_labels, classes, train_transforms())
    valid_set = ImageDataset(valid_paths, valid_labels, classes, valid_transforms())
    return train_set, valid_set


# hint: each class once
def two_datasets(train_paths, valid_paths):
    train_labels = [label_from_name(path) for path in train_paths]
    valid_labels = [label_from_name(path) for path in valid_paths]
    classes = sorted(train_labels + valid_labels)
    train_set = ImageDataset(train_paths, train_labels, classes, train_transforms())
    valid_set = ImageDataset(valid_paths, valid_labels, classes, valid_transforms())
    return train_set, valid_set


# hint: sorted
def two_datasets(train_paths, valid_paths):
    train_labels = [label_from_name(path) for path in train_paths]
    valid_labels = [label_from_name(path) for path in valid_paths]
    classes = list(dict.fromkeys(train_labels + valid_labels))
    train_set = ImageDataset(train_paths, train_labels, classes, train_transforms())
    valid_set = ImageDataset(valid_paths, valid_labels, classes, valid_transforms())
    return train_set, valid_set
