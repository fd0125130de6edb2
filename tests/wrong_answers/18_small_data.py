# hint: Deal each class out
def make_folds(labels, n_folds):
    rows = range(len(labels))
    return [([r for r in rows if r % n_folds != k], [r for r in rows if r % n_folds == k]) for k in range(n_folds)]


# hint: exactly once
def make_folds(labels, n_folds):
    rows, n = list(range(len(labels))), len(labels) // n_folds
    return [(rows[: k * n] + rows[k * n + n :], rows[k * n : k * n + n]) for k in range(n_folds)]


# hint: exactly once
def make_folds(labels, n_folds):
    rows = list(range(len(labels)))
    return [train_test_split(rows, test_size=1 / n_folds, stratify=labels, random_state=k) for k in range(n_folds)]


# hint: just the rows not held
def make_folds(labels, n_folds):
    rows = sorted(range(len(labels)), key=labels.__getitem__)
    return [(rows, rows[k::n_folds]) for k in range(n_folds)]


# hint: without
def make_folds(labels, n_folds):
    return list(StratifiedKFold(n_folds).split(labels, labels))


# hint: come first
def make_folds(labels, n_folds):
    rows = sorted(range(len(labels)), key=labels.__getitem__)
    return [(rows[k::n_folds], [row for row in rows if row not in rows[k::n_folds]]) for k in range(n_folds)]


# hint: return 2 pairs
def make_folds(labels, n_folds):
    rows = sorted(range(len(labels)), key=labels.__getitem__)
    return [([row for row in rows if row not in rows[k::3]], rows[k::3]) for k in range(3)]


# hint: [2, 3, 1, 3]
def fold_models(new_model, train, folds):
    untrained, models = new_model(), []
    for kept, _ in folds:
        model = untrained
        models.append(train(model, kept))
    return models


# hint: [2, 3, 1, 3]
def fold_models(new_model, train, folds):
    model = new_model()
    return [train(model, kept).copy() for kept, _ in folds]


# hint: not on the held rows
def fold_models(new_model, train, folds):
    return [train(new_model(), held) for _, held in folds]


# hint: opened for ['a', 'b', 'c']
def result_of_search(scores, score_on_hold_out):
    return max(map(score_on_hold_out, scores))


# hint: opened for ['c']
def result_of_search(scores, score_on_hold_out):
    return score_on_hold_out(max(scores))


# hint: partly luck
def result_of_search(scores, score_on_hold_out):
    return sum(scores.values()) / len(scores)


# hint: as it is
def result_of_search(scores, score_on_hold_out):
    best = max(scores, key=scores.get)
    return (scores[best] + score_on_hold_out(best)) / 2


# hint: still be augmented
def datasets_of(kept_rows, held_rows):
    plain = plain_transform(backbone, size)
    return dataset_of(kept_rows, plain), dataset_of(held_rows, plain)


# hint: the same, and plain
def datasets_of(kept_rows, held_rows):
    plain = plain_transform(backbone, size)
    return dataset_of(kept_rows, plain), dataset_of(held_rows, v2.Compose([v2.RandomRotation(15), plain]))


# hint: the same, and plain
def datasets_of(kept_rows, held_rows):
    plain = plain_transform(backbone, size)
    always_turned = v2.Compose([v2.RandomRotation((15, 15)), plain])
    return dataset_of(kept_rows, augment), dataset_of(held_rows, always_turned)


# hint: each with its own rows
def datasets_of(kept_rows, held_rows):
    return dataset_of(kept_rows, augment), dataset_of(kept_rows, plain_transform(backbone, size))
