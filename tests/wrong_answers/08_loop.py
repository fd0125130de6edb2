# hint: zero_grad after every step
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            loss.backward()
            optimizer.step()

        model.eval()
        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in valid_batches:
                n_right += (model(images).argmax(dim=1) == targets).sum().item()
                n_seen += len(targets)
        scores.append(n_right / n_seen)
    return scores


# hint: never moved
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            loss.backward()
            optimizer.zero_grad()
            optimizer.step()

        model.eval()
        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in valid_batches:
                n_right += (model(images).argmax(dim=1) == targets).sum().item()
                n_seen += len(targets)
        scores.append(n_right / n_seen)
    return scores


# hint: never moved
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            optimizer.step()
            optimizer.zero_grad()

        model.eval()
        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in valid_batches:
                n_right += (model(images).argmax(dim=1) == targets).sum().item()
                n_seen += len(targets)
        scores.append(n_right / n_seen)
    return scores


# hint: every epoch
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    model.train()
    for _ in range(n_epochs):
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

        model.eval()
        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in valid_batches:
                n_right += (model(images).argmax(dim=1) == targets).sum().item()
                n_seen += len(targets)
        scores.append(n_right / n_seen)
    return scores


# hint: model.eval()
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in valid_batches:
                n_right += (model(images).argmax(dim=1) == targets).sum().item()
                n_seen += len(targets)
        scores.append(n_right / n_seen)
    return scores


# hint: no_grad
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

        model.eval()
        n_right, n_seen = 0, 0
        for images, targets in valid_batches:
            n_right += (model(images).argmax(dim=1) == targets).sum().item()
            n_seen += len(targets)
        scores.append(n_right / n_seen)
    return scores


# hint: the logits
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images).softmax(dim=1), targets)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

        model.eval()
        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in valid_batches:
                n_right += (model(images).argmax(dim=1) == targets).sum().item()
                n_seen += len(targets)
        scores.append(n_right / n_seen)
    return scores


# hint: number of photos
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

        model.eval()
        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in valid_batches:
                n_right += (model(images).argmax(dim=1) == targets).float().mean().item()
                n_seen += 1
        scores.append(n_right / n_seen)
    return scores


# hint: each validation batch
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

        model.eval()
        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in train_batches:
                n_right += (model(images).argmax(dim=1) == targets).sum().item()
                n_seen += len(targets)
        scores.append(n_right / n_seen)
    return scores


# hint: and gave 1
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        model.train()
        for images, targets in train_batches:
            loss = nn.functional.cross_entropy(model(images), targets)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()

        model.eval()
        n_right, n_seen = 0, 0
        with torch.no_grad():
            for images, targets in valid_batches:
                n_right += (model(images).argmax(dim=1) == targets).sum().item()
                n_seen += len(targets)
        scores.append(n_right / n_seen)
        return scores


# hint: PyTorch alone
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    history = fit(model, train_batches, valid_batches, make_step(model, optimizer), n_epochs)
    return [result.accuracy for result in history]


# hint: plain accuracy
def top_two(logits, targets):
    is_hit = logits.topk(1).indices == targets.unsqueeze(1)  # (photos, 2)
    return is_hit.any(dim=1).float().mean().item()


# hint: number of guesses
def top_two(logits, targets):
    is_hit = logits.topk(2).indices == targets.unsqueeze(1)  # (photos, 2)
    return is_hit.float().mean().item()


# hint: own row
def top_two(logits, targets):
    return torch.isin(targets, logits.topk(2).indices).float().mean().item()


# hint: one number
def top_two(logits, targets):
    is_hit = logits.topk(2).indices == targets.unsqueeze(1)  # (photos, 2)
    return is_hit.any(dim=1)


# hint: a copy of the tensors
def keep_best(model, results):
    lowest, weights = float("inf"), None
    for result in results:
        if result.valid_loss < lowest:
            lowest, weights = result.valid_loss, model.state_dict().copy()
    model.load_state_dict(weights)


# hint: a copy of the tensors
def keep_best(model, results):
    lowest, weights = float("inf"), None
    for result in results:
        if result.valid_loss < lowest:
            lowest, weights = result.valid_loss, {name: tensor.detach() for name, tensor in model.state_dict().items()}
    model.load_state_dict(weights)


# hint: statistics
def keep_best(model, results):
    lowest, weights = float("inf"), None
    for result in results:
        if result.valid_loss < lowest:
            lowest, weights = result.valid_loss, {name: p.clone() for name, p in model.named_parameters()}
    model.load_state_dict(weights, strict=False)


# hint: lowest validation loss
def keep_best(model, results):
    lowest, weights = float("inf"), None
    for result in results:
        if result.train_loss < lowest:
            lowest, weights = result.train_loss, deepcopy(model.state_dict())
    model.load_state_dict(weights)
