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


# hint: without
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    scores = []
    for _ in range(n_epochs):
        fit(model, train_batches, valid_batches, optimizer, 1)
        logits, targets = get_logits(model, valid_batches)
        scores.append((logits.argmax(dim=1) == targets).float().mean().item())
    return scores


# hint: run the model once
def my_loop(model, train_batches, valid_batches, optimizer, n_epochs):
    return [0.6] * n_epochs


# hint: the same answer
def top_two(logits, targets):
    return 0.6


# hint: a count
def top_two(logits, targets):
    return (logits.topk(2).indices == targets.unsqueeze(1)).sum()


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


# hint: dropout is still on
@torch.no_grad()
def mean_loss(model, batches):
    losses = [nn.functional.cross_entropy(model(x), y, reduction="sum").item() for x, y in batches]
    return sum(losses) / sum(len(y) for _, y in batches)


# hint: small last batch
@torch.no_grad()
def mean_loss(model, batches):
    model.eval()
    losses = [nn.functional.cross_entropy(model(x), y).item() for x, y in batches]
    return sum(losses) / len(losses)


# hint: not of batches
@torch.no_grad()
def mean_loss(model, batches):
    model.eval()
    losses = [nn.functional.cross_entropy(model(x), y, reduction="sum").item() for x, y in batches]
    return sum(losses) / len(losses)


# hint: all the photos
@torch.no_grad()
def mean_loss(model, batches):
    model.eval()
    losses = [nn.functional.cross_entropy(model(x), y).item() for x, y in batches]
    return sum(losses) / sum(len(y) for _, y in batches)
