# hint: jumbled
class KeptImages(torch.utils.data.Dataset):
    def __init__(self, pixels, targets):
        self.pixels, self.targets = pixels, targets

    def __len__(self):
        return len(self.pixels)

    def __getitem__(self, index):
        return torch.tensor(self.pixels[index]).reshape(3, *self.pixels.shape[1:3]) / 255, self.targets[index]


# hint: should have the shape (3, 4, 6)
class KeptImages(torch.utils.data.Dataset):
    def __init__(self, pixels, targets):
        self.pixels, self.targets = pixels, targets

    def __len__(self):
        return len(self.pixels)

    def __getitem__(self, index):
        return torch.tensor(self.pixels[index]).transpose(0, 2) / 255, self.targets[index]


# hint: from 0 to 1
class KeptImages(torch.utils.data.Dataset):
    def __init__(self, pixels, targets):
        self.pixels, self.targets = pixels, targets

    def __len__(self):
        return len(self.pixels)

    def __getitem__(self, index):
        return torch.tensor(self.pixels[index]).permute(2, 0, 1).float(), self.targets[index]


# hint: not all at once
class KeptImages(torch.utils.data.Dataset):
    def __init__(self, pixels, targets):
        self.pixels, self.targets = torch.tensor(pixels).permute(0, 3, 1, 2) / 255, targets

    def __len__(self):
        return len(self.pixels)

    def __getitem__(self, index):
        return self.pixels[index], self.targets[index]


# hint: divide by that
class KeptImages(torch.utils.data.Dataset):
    def __init__(self, pixels, targets):
        self.pixels, self.targets = pixels, targets

    def __len__(self):
        return len(self.pixels)

    def __getitem__(self, index):
        return torch.tensor(self.pixels[index]).permute(2, 0, 1) / 256, self.targets[index]


# hint: has the target 4
class KeptImages(torch.utils.data.Dataset):
    def __init__(self, pixels, targets):
        self.pixels, self.targets = pixels, targets

    def __len__(self):
        return len(self.pixels)

    def __getitem__(self, index):
        return torch.tensor(self.pixels[index]).permute(2, 0, 1) / 255, self.targets


# hint: without no_grad
def features_of(backbone, batches):
    return torch.cat([backbone.eval()(images) for images, _ in batches])


# hint: in which mode
def features_of(backbone, batches):
    backbone.requires_grad_(False)
    return torch.cat([backbone(images) for images, _ in batches])


# hint: in which mode
def features_of(backbone, batches):
    with torch.no_grad():
        return backbone(torch.cat([images for images, _ in batches]))


# hint: was edited
def cache_key(path, size):
    return f"{path} {size}"


# hint: was edited
def cache_key(path, size):
    return f"{path.stat().st_size} {size}"


# hint: another size
def cache_key(path, size):
    import hashlib

    return hashlib.sha256(path.read_bytes()).hexdigest()


# hint: only moved
def cache_key(path, size):
    import hashlib

    return f"{path.name} {hashlib.sha256(path.read_bytes()).hexdigest()} {size}"


# hint: the same key every time
def cache_key(path, size):
    import hashlib

    return f"{hashlib.sha256(path.read_bytes()).hexdigest()} {size} {time.perf_counter_ns()}"
