# hint: one group
def make_learner(model, train_loader, valid_loader):
    return fastai.Learner(
        plain_dataloaders(train_loader, valid_loader),
        model,
        loss_func=nn.CrossEntropyLoss(),
        opt_func=opt_func,
        metrics=fastai.accuracy,
    )


# hint: still fastai's
def make_learner(model, train_loader, valid_loader):
    return fastai.Learner(
        plain_dataloaders(train_loader, valid_loader),
        model,
        loss_func=nn.CrossEntropyLoss(),
        splitter=splitter,
        metrics=fastai.accuracy,
    )


# hint: decays the biases
def make_learner(model, train_loader, valid_loader):
    return fastai.Learner(
        plain_dataloaders(train_loader, valid_loader),
        model,
        loss_func=nn.CrossEntropyLoss(),
        opt_func=plain_adamw,
        splitter=splitter,
        metrics=fastai.accuracy,
    )


# hint: with the brackets
def make_learner(model, train_loader, valid_loader):
    return fastai.Learner(
        plain_dataloaders(train_loader, valid_loader),
        model,
        loss_func=nn.CrossEntropyLoss,
        opt_func=opt_func,
        splitter=splitter,
        metrics=fastai.accuracy,
    )


# hint: metrics=
def make_learner(model, train_loader, valid_loader):
    return fastai.Learner(
        plain_dataloaders(train_loader, valid_loader),
        model,
        loss_func=nn.CrossEntropyLoss(),
        opt_func=opt_func,
        splitter=splitter,
    )


# hint: fc alone
def body_and_fc(resnet):
    body = [p for name, p in resnet.named_parameters() if not name.startswith("fc.")]
    return [list(resnet.fc.parameters()), body]


# hint: neither group
def body_and_fc(resnet):
    stages = nn.Sequential(resnet.layer1, resnet.layer2, resnet.layer3, resnet.layer4)
    return [list(stages.parameters()), list(resnet.fc.parameters())]


# hint: both groups
def body_and_fc(resnet):
    return [list(resnet.parameters()), list(resnet.fc.parameters())]


# hint: not layers
def body_and_fc(resnet):
    layers = list(resnet.children())
    return [layers[:-1], layers[-1:]]


# hint: use list
def body_and_fc(resnet):
    body = [p for name, p in resnet.named_parameters() if not name.startswith("fc.")]
    return [body, resnet.fc.parameters()]


# hint: as a square
def validation_resizing(size):
    return nn.Sequential(Resize(size))


# hint: squishes
def validation_resizing(size):
    return nn.Sequential(Resize((size, size)))


# hint: another image
def validation_resizing(size):
    return nn.Sequential(CenterCrop(2 * size), Resize(size))
