# hint: occurs twice
def test_classes_of(classes_of):
    assert classes_of(["pug", "boxer"]) == ["boxer", "pug"]


# hint: first appear
def test_classes_of(classes_of):
    assert classes_of(["boxer", "pug", "pug"]) == ["boxer", "pug"]


# hint: returning False
def test_classes_of(classes_of):
    return classes_of(["pug", "boxer", "pug"]) == ["boxer", "pug"]


# hint: empty list
def test_classes_of(classes_of):
    assert isinstance(classes_of(["pug", "boxer", "pug"]), list)


# hint: fails the right
def test_classes_of(classes_of):
    assert classes_of(["pug", "boxer", "pug"]) == ["pug", "boxer"]


# hint: not frozen
def first_stage(model, lr, total_steps):
    optimizer = adamw(model, slice(lr))
    return optimizer, one_cycle(optimizer, total_steps, warmup=0.99)


# hint: has the head's rate
def first_stage(model, lr, total_steps):
    freeze(model)
    optimizer = adamw(model, lr)
    return optimizer, one_cycle(optimizer, total_steps, warmup=0.99)


# hint: head's rate should peak
def first_stage(model, lr, total_steps):
    freeze(model)
    optimizer = adamw(model)
    return optimizer, one_cycle(optimizer, total_steps, warmup=0.99)


# hint: set the warmup
def first_stage(model, lr, total_steps):
    freeze(model)
    optimizer = adamw(model, slice(lr))
    return optimizer, one_cycle(optimizer, total_steps)


# hint: the optimizer that you return
def first_stage(model, lr, total_steps):
    freeze(model)
    return adamw(model, slice(lr)), one_cycle(adamw(model, slice(lr)), total_steps, warmup=0.99)
