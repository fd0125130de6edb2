# hint: direction changed
def clip_gradients(parameters, max_norm):
    for parameter in parameters:
        parameter.grad.clamp_(-max_norm, max_norm)


# hint: direction changed
def clip_gradients(parameters, max_norm):
    for parameter in parameters:
        parameter.grad *= min(1, max_norm / parameter.grad.norm())


# hint: read `parameters` once
def clip_gradients(parameters, max_norm):
    length = sum((parameter.grad**2).sum() for parameter in parameters).sqrt()
    for parameter in parameters:
        parameter.grad *= min(1, max_norm / length)


# hint: square root of the sum
def clip_gradients(parameters, max_norm):
    gradients = [parameter.grad for parameter in parameters]
    length = sum(gradient.norm() for gradient in gradients)
    for gradient in gradients:
        gradient *= min(1, max_norm / length)


# hint: shorter than the limit
def clip_gradients(parameters, max_norm):
    gradients = [parameter.grad for parameter in parameters]
    length = torch.cat(gradients).norm()
    for gradient in gradients:
        gradient *= max_norm / length


# hint: without
def clip_gradients(parameters, max_norm):
    nn.utils.clip_grad_norm_(parameters, max_norm)


# hint: should end with max_norm
def clip_gradients(parameters, max_norm):
    gradients = [parameter.grad for parameter in parameters]
    length = torch.cat(gradients).norm()
    for gradient in gradients:
        gradient /= max(1, length)


# hint: no gradient
def clip_gradients(parameters, max_norm):
    gradients = [parameter.grad for parameter in parameters]
    length = torch.cat(gradients).norm()
    for gradient in gradients:
        gradient *= min(1, max_norm / length)


# hint: not the size
def update_in_pieces(model, optimizer, pieces):
    optimizer.zero_grad()
    for features, targets in pieces:
        nn.functional.cross_entropy(model(features), targets).backward()
    optimizer.step()


# hint: left over
def update_in_pieces(model, optimizer, pieces):
    for features, targets in pieces:
        (nn.functional.cross_entropy(model(features), targets) / len(pieces)).backward()
    optimizer.step()


# hint: at the one update
def update_in_pieces(model, optimizer, pieces):
    for features, targets in pieces:
        optimizer.zero_grad()
        (nn.functional.cross_entropy(model(features), targets) / len(pieces)).backward()
        optimizer.step()


# hint: deep copy
def train_safely(model, results):
    lowest = math.inf
    for result in results:
        if not math.isfinite(result.valid_loss):
            break
        if result.valid_loss < lowest:
            lowest, best_weights = result.valid_loss, model.state_dict()
    model.load_state_dict(best_weights)


# hint: lowest so far
def train_safely(model, results):
    before = math.inf
    for result in results:
        if result.valid_loss < before:
            best_weights = deepcopy(model.state_dict())
        before = result.valid_loss
    model.load_state_dict(best_weights)


# hint: after a loss of nan
def train_safely(model, results):
    lowest = math.inf
    for result in results:
        if result.valid_loss == math.nan:
            break
        if result.valid_loss < lowest:
            lowest, best_weights = result.valid_loss, deepcopy(model.state_dict())
    model.load_state_dict(best_weights)


# hint: after an early stop too
def train_safely(model, results):
    lowest = math.inf
    for result in results:
        if not math.isfinite(result.valid_loss):
            return
        if result.valid_loss < lowest:
            lowest, best_weights = result.valid_loss, deepcopy(model.state_dict())
    model.load_state_dict(best_weights)


# hint: statistics
def train_safely(model, results):
    lowest = math.inf
    for result in results:
        if result.valid_loss < lowest:
            lowest, best_weights = result.valid_loss, {name: p.clone() for name, p in model.named_parameters()}
    model.load_state_dict(best_weights, strict=False)
