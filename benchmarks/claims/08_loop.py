from comparisons import above, below


def claim_the_loop_learns(model, valid, get_logits):
    "After two frozen epochs the model gets most of the validation photos right."
    logits, targets = get_logits(model, valid)
    return above((logits.argmax(dim=1) == targets).float().mean().item(), 0.6)


def claim_the_head_underfits_and_then_overfits(train_losses, valid_losses):
    "The training loss falls throughout, while the validation loss falls and then clearly rises."
    lowest = min(valid_losses)
    rise = max(after - before for before, after in zip(train_losses, train_losses[1:], strict=False))
    return [below(rise, 0), above(valid_losses[0], lowest, by=0.1), above(valid_losses[-1], lowest, by=0.1)]
