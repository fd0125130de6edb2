# hint: the line super().__init__()
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return self.fc(features)


# hint: called forward
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def predict(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return self.fc(features)


# hint: never trained
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.shape = n_features, n_classes

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return nn.Linear(*self.shape)(features)


# hint: inputs, then of outputs
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_classes, n_features)

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return self.fc(features)


# hint: not its mean
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.backbone(images).mean(dim=(2, 3))
        return self.fc(features)


# hint: should have the shape (2, 4)
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.backbone(images).amax(dim=1)
        return self.fc(features)


# hint: should have the shape (1, 4)
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = nn.functional.adaptive_max_pool2d(self.backbone(images), 1).squeeze()
        return self.fc(features)


# hint: no softmax
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return self.fc(features).softmax(dim=1)


# hint: `return` missing
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        self.fc(features)


# hint: by the arguments
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(512, n_classes)

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return self.fc(features)


# hint: by the arguments
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, 4)

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return self.fc(features)


# hint: cannot learn
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return self.fc(features.detach())


# hint: and nothing more
class MaxPoolClassifier(nn.Module):
    def __init__(self, backbone, n_features, n_classes):
        super().__init__()
        self.backbone = backbone
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.backbone(images).amax(dim=(2, 3))
        return self.fc(features).relu()


# hint: group 1 must train again
def freeze_to(groups, n):
    for group in groups[:n]:
        for parameter in group:
            parameter.requires_grad_(False)


# hint: count from 0
def freeze_to(groups, n):
    for number, group in enumerate(groups):
        for parameter in group:
            parameter.requires_grad_(number > n)


# hint: group 0 must be frozen
def freeze_to(groups, n):
    for number, group in enumerate(groups):
        for parameter in group:
            parameter.requires_grad_(number < n)


# hint: with n = 1
def freeze_to(groups, n):
    for number, group in enumerate(groups):
        for parameter in group:
            parameter.requires_grad_(number >= 2)


# hint: AttributeError
def freeze_to(groups, n):
    for number, group in enumerate(groups):
        group.requires_grad_(number >= n)


# hint: nothing is trainable
def with_new_head(model, n_classes):
    model.classifier[-1] = nn.Linear(model.classifier[-1].in_features, n_classes)
    model.requires_grad_(False)
    model.classifier[-1].requires_grad = True
    return model


# hint: must stay frozen
def with_new_head(model, n_classes):
    model.classifier[-1] = nn.Linear(model.classifier[-1].in_features, n_classes)
    return model


# hint: must stay frozen
def with_new_head(model, n_classes):
    model.features.requires_grad_(False)
    model.classifier[-1] = nn.Linear(model.classifier[-1].in_features, n_classes)
    return model


# hint: weight and bias
def with_new_head(model, n_classes):
    model.classifier[-1] = nn.Linear(model.classifier[-1].in_features, n_classes)
    model.requires_grad_(False)
    model.classifier[-1].weight.requires_grad = True
    return model


# hint: each of n_classes
def with_new_head(model, n_classes):
    model.requires_grad_(False)
    model.classifier[-1] = nn.Linear(model.classifier[-1].in_features, 5)
    return model


# hint: as many inputs
def with_new_head(model, n_classes):
    model.requires_grad_(False)
    model.classifier[-1] = nn.Linear(1024, n_classes)
    return model


# hint: `return` missing
def with_new_head(model, n_classes):
    model.requires_grad_(False)
    model.classifier[-1] = nn.Linear(model.classifier[-1].in_features, n_classes)
