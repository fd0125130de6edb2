# hint: before Module.__init__
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        self.body = body
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.body(images).amax(dim=(2, 3))
        return self.fc(features)


# hint: called forward
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        super().__init__()
        self.body = body
        self.fc = nn.Linear(n_features, n_classes)

    def predict(self, images):
        features = self.body(images).amax(dim=(2, 3))
        return self.fc(features)


# hint: never trained
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        super().__init__()
        self.body = body
        self.shape = n_features, n_classes

    def forward(self, images):
        features = self.body(images).amax(dim=(2, 3))
        return nn.Linear(*self.shape)(features)


# hint: inputs, then of outputs
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        super().__init__()
        self.body = body
        self.fc = nn.Linear(n_classes, n_features)

    def forward(self, images):
        features = self.body(images).amax(dim=(2, 3))
        return self.fc(features)


# hint: largest value over height and width
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        super().__init__()
        self.body = body
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.body(images).mean(dim=(2, 3))
        return self.fc(features)


# hint: should have the shape (2, 4)
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        super().__init__()
        self.body = body
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.body(images).amax(dim=1)
        return self.fc(features)


# hint: should have the shape (1, 4)
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        super().__init__()
        self.body = body
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = nn.functional.adaptive_max_pool2d(self.body(images), 1).squeeze()
        return self.fc(features)


# hint: no softmax
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        super().__init__()
        self.body = body
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.body(images).amax(dim=(2, 3))
        return self.fc(features).softmax(dim=1)


# hint: `return` missing
class MaxPoolClassifier(nn.Module):
    def __init__(self, body, n_features, n_classes):
        super().__init__()
        self.body = body
        self.fc = nn.Linear(n_features, n_classes)

    def forward(self, images):
        features = self.body(images).amax(dim=(2, 3))
        self.fc(features)


# hint: group 1 must train
def freeze_to(model, n):
    for group in layer_groups(model)[:n]:
        for parameter in group:
            parameter.requires_grad_(False)


# hint: group 2 must train
def freeze_to(model, n):
    for number, group in enumerate(layer_groups(model)):
        for parameter in group:
            parameter.requires_grad_(number > n)


# hint: group 0 must be frozen
def freeze_to(model, n):
    for number, group in enumerate(layer_groups(model)):
        for parameter in group:
            parameter.requires_grad_(number < n)


# hint: must be frozen
def freeze_to(model, n):
    for number, child in enumerate(model.children()):
        child.requires_grad = number >= n


# hint: AttributeError
def freeze_to(model, n):
    for number, group in enumerate(layer_groups(model)):
        group.requires_grad_(number >= n)


# hint: nothing is trainable
def with_new_fc(resnet, n_classes):
    resnet.fc = nn.Linear(resnet.fc.in_features, n_classes)
    resnet.requires_grad_(False)
    resnet.fc.requires_grad = True
    return resnet


# hint: must stay frozen
def with_new_fc(resnet, n_classes):
    resnet.fc = nn.Linear(resnet.fc.in_features, n_classes)
    return resnet


# hint: weight and bias
def with_new_fc(resnet, n_classes):
    resnet.fc = nn.Linear(resnet.fc.in_features, n_classes)
    resnet.requires_grad_(False)
    resnet.fc.weight.requires_grad = True
    return resnet


# hint: `return` missing
def with_new_fc(resnet, n_classes):
    resnet.requires_grad_(False)
    resnet.fc = nn.Linear(resnet.fc.in_features, n_classes)
