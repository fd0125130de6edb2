# hint: the label's own included
def smooth_targets(targets, n_classes, smoothing):
    rows = torch.full((len(targets), n_classes), smoothing / (n_classes - 1))
    rows[range(len(targets)), targets] = 1 - smoothing
    return rows


# hint: add up to 1
def smooth_targets(targets, n_classes, smoothing):
    rows = torch.full((len(targets), n_classes), smoothing / n_classes)
    rows[range(len(targets)), targets] = 1 - smoothing
    return rows


# hint: not in the batch
def smooth_targets(targets, n_classes, smoothing):
    return (1 - smoothing) * nn.functional.one_hot(targets) + smoothing / n_classes


# hint: that you are given
def smooth_targets(targets, n_classes, smoothing):
    return 0.9 * nn.functional.one_hot(targets, n_classes) + 0.1 / n_classes


# hint: the targets must be too
def paste_strip(images, targets):
    mixed, width = images.clone(), images.shape[-1] // 4
    mixed[..., :width] = images[torch.randperm(len(images)), :, :, :width]
    return mixed, targets


# hint: still its own
def paste_strip(images, targets):
    mixed, width, partners = images.clone(), images.shape[-1] // 4, torch.randperm(len(images))
    mixed[..., :width] = images[partners, :, :, :width]
    share = width / images.shape[-1]
    return mixed, share * targets + (1 - share) * targets[partners]


# hint: Who is the partner
def paste_strip(images, targets):
    mixed, width = images.clone(), images.shape[-1] // 4
    mixed[..., :width] = images[torch.randperm(len(images)), :, :, :width]
    share = width / images.shape[-1]
    return mixed, (1 - share) * targets + share * targets[torch.randperm(len(images))]


# hint: really pasted
def paste_strip(images, targets):
    mixed, width, partners = images.clone(), images.shape[-1] // 4, torch.randperm(len(images))
    mixed[..., :width] = images[partners, :, :, :width]
    return mixed, 0.75 * targets + 0.25 * targets[partners]


# hint: for each photo
def chances_of(targets):
    return 1 / targets.bincount()


# hint: same total
def chances_of(targets):
    return (1 - targets.bincount() / len(targets))[targets]


# hint: the larger chances
def chances_of(targets):
    return targets.bincount()[targets] / len(targets)
