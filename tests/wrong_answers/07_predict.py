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


# hint: training mode
def load_classifier(file):
    saved = torch.load(file, map_location="cpu")
    model = create_model("resnet18", len(saved["classes"]), pretrained=False)
    model.load_state_dict(saved["weights"])
    return model, saved["classes"]


# hint: not in the model
def load_classifier(file):
    saved = torch.load(file, map_location="cpu")
    model = create_model("resnet18", len(saved["classes"]), pretrained=False)
    return model.eval(), saved["classes"]


# hint: returns a report
def load_classifier(file):
    saved = torch.load(file, map_location="cpu")
    model = create_model("resnet18", len(saved["classes"]), pretrained=False)
    return model.load_state_dict(saved["weights"]), saved["classes"]


# hint: size mismatch
def load_classifier(file):
    saved = torch.load(file, map_location="cpu")
    model = create_model("resnet18", len(classes), pretrained=False)
    model.load_state_dict(saved["weights"])
    return model.eval(), saved["classes"]


# hint: dropout off
def class_probabilities(model, images):
    with torch.no_grad():
        return model(images).softmax(dim=1)


# hint: add up to 1
def class_probabilities(model, images):
    with evaluating(model):
        return model(images).sigmoid()


# hint: the shape
def class_probabilities(model, images):
    with evaluating(model):
        return model(images)[0].softmax(dim=0)


# hint: mode that it had
def class_probabilities(model, images):
    model.eval()
    with torch.no_grad():
        return model(images).softmax(dim=1)
