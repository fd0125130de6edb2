# hint: reaches inside blocks
def conv_shapes(model, images):
    with watching(layer for layer in model.children() if isinstance(layer, nn.Conv2d)) as calls:
        model(images)
    return [call.output.shape for call in calls]


# hint: call .remove()
def conv_shapes(model, images):
    shapes = []
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d):
            layer.register_forward_hook(lambda layer, inputs, output: shapes.append(output.shape))
    model(images)
    return shapes


# hint: under `finally`
def conv_shapes(model, images):
    shapes, handles = [], []
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d):
            handles.append(layer.register_forward_hook(lambda layer, inputs, output: shapes.append(output.shape)))
    model(images)
    for handle in handles:
        handle.remove()
    return shapes


# hint: only the layers
def conv_shapes(model, images):
    with watching(model.modules()) as calls:
        model(images)
    return [call.output.shape for call in calls]


# hint: the diagonal holds right answers
def most_confused(matrix, classes):
    found = [(classes[i], classes[j], int(matrix[i, j])) for i, j in matrix.nonzero().tolist()]
    return sorted(found, key=lambda row: -row[2])


# hint: the matrix has changed
def most_confused(matrix, classes):
    matrix.fill_diagonal_(0)
    found = [(classes[i], classes[j], int(matrix[i, j])) for i, j in matrix.nonzero().tolist()]
    return sorted(found, key=lambda row: -row[2])


# hint: a row is the true class
def most_confused(matrix, classes):
    found = [(classes[j], classes[i], matrix[i, j]) for i, j in matrix.nonzero().tolist() if i != j]
    return sorted(found, key=lambda row: -row[2])


# hint: sort by the count
def most_confused(matrix, classes):
    return sorted((classes[i], classes[j], matrix[i, j]) for i, j in matrix.nonzero().tolist() if i != j)


# hint: makes no copy
def share_negative(model, layer, images):
    with watching([layer]) as calls:
        model(images)
    return (calls[0].output.clone() < 0).float().mean().item()


# hint: leave the model as it is
def share_negative(model, layer, images):
    for module in model.modules():
        module.inplace = False
    with watching([layer]) as calls:
        model(images)
    return (calls[0].output < 0).float().mean().item()


# hint: still attached
def share_negative(model, layer, images):
    outputs = []
    layer.register_forward_hook(lambda layer, inputs, output: outputs.append(output.clone()))
    model(images)
    return (outputs[0] < 0).float().mean().item()
