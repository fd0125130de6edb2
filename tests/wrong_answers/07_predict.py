# hint: training mode
def top_labels(model, image, classes, k):
    with torch.inference_mode():
        probabilities = model(image.unsqueeze(0)).softmax(dim=1)[0]
    shares, numbers = probabilities.topk(k)
    return [(classes[n], share.item()) for share, n in zip(shares, numbers)]


# hint: recording of gradients
def top_labels(model, image, classes, k):
    model.eval()
    probabilities = model(image.unsqueeze(0)).softmax(dim=1)[0]
    shares, numbers = probabilities.topk(k)
    return [(classes[n], share.item()) for share, n in zip(shares, numbers)]


# hint: takes a batch
def top_labels(model, image, classes, k):
    model.eval()
    with torch.inference_mode():
        probabilities = model(image).softmax(dim=1)[0]
    shares, numbers = probabilities.topk(k)
    return [(classes[n], share.item()) for share, n in zip(shares, numbers)]


# hint: those are logits
def top_labels(model, image, classes, k):
    model.eval()
    with torch.inference_mode():
        probabilities = model(image.unsqueeze(0))[0]
    shares, numbers = probabilities.topk(k)
    return [(classes[n], share.item()) for share, n in zip(shares, numbers)]


# hint: over all the classes
def top_labels(model, image, classes, k):
    model.eval()
    with torch.inference_mode():
        logits = model(image.unsqueeze(0))[0]
    shares, numbers = logits.topk(k)
    return [(classes[n], share.item()) for share, n in zip(shares.softmax(dim=0), numbers)]


# hint: class's name
def top_labels(model, image, classes, k):
    model.eval()
    with torch.inference_mode():
        probabilities = model(image.unsqueeze(0)).softmax(dim=1)[0]
    shares, numbers = probabilities.topk(k)
    return [(n, share.item()) for share, n in zip(shares, numbers)]


# hint: not along the batch
def top_labels(model, image, classes, k):
    model.eval()
    with torch.no_grad():
        probabilities = model(image.unsqueeze(0)).softmax(dim=0)[0]
    shares, numbers = probabilities.topk(k)
    return [(classes[n], share.item()) for share, n in zip(shares, numbers)]


# hint: k pairs
def top_labels(model, image, classes, k):
    model.eval()
    with torch.no_grad():
        probabilities = model(image.unsqueeze(0)).softmax(dim=1)[0]
    shares, numbers = probabilities.topk(2)
    return [(classes[n], share.item()) for share, n in zip(shares, numbers)]


# hint: likeliest first
def top_labels(model, image, classes, k):
    model.eval()
    with torch.no_grad():
        probabilities = model(image.unsqueeze(0)).softmax(dim=1)[0]
    return sorted(zip(classes, probabilities.tolist()), key=lambda pair: pair[1])[-k:]


# hint: the same tensors
def snapshot(model):
    return model.state_dict()


# hint: the same tensors
def snapshot(model):
    return model.state_dict().copy()


# hint: the same tensors
def snapshot(model):
    return {name: tensor.detach() for name, tensor in model.state_dict().items()}


# hint: running statistics are missing
def snapshot(model):
    return {name: parameter.detach().clone() for name, parameter in model.named_parameters()}


# hint: not a model
def snapshot(model):
    return deepcopy(model)


# hint: dropout is on
@torch.no_grad()
def class_probabilities(model, images):
    return model(images).softmax(dim=1)


# hint: add up to 1
@torch.no_grad()
def class_probabilities(model, images):
    model.eval()
    return model(images).sigmoid()


# hint: the shape
@torch.no_grad()
def class_probabilities(model, images):
    model.eval()
    return model(images)[0].softmax(dim=0)


# hint: recording of gradients
def class_probabilities(model, images):
    model.eval()
    return model(images).softmax(dim=1)


# hint: not the softmax of the logits
@torch.no_grad()
def class_probabilities(model, images):
    model.eval()
    return model(images).softmax(dim=0).softmax(dim=1)
