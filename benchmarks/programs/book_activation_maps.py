"""After github.com/fastai/fastbook, clean/18_CAM.ipynb."""

from fastai.vision.all import *


def is_capital(name):
    return name[0].isupper()


root = Path("data/pets/images")
dls = ImageDataLoaders.from_name_func(
    root, get_image_files(root), valid_pct=0.2, seed=21, label_func=is_capital, item_tfms=Resize(40), bs=6
)
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def overlay(x, heat):
    axes = TensorImage(dls.train.decode((x,))[0][0]).show()
    axes.imshow(heat.detach(), alpha=0.6, extent=(0, 40, 40, 0))


def train(learn):
    learn.fine_tune(1)
    (x,) = first(dls.test_dl([PILImage.create("data/table/test/t0.jpg")]))
    seen, trunk = {}, learn.model[0]

    def keep_output(module, inputs, output):
        seen["output"] = output.detach().clone()

    def keep_gradient(module, of_inputs, of_outputs):
        seen["gradient"] = of_outputs[0].detach().clone()

    with trunk.register_forward_hook(keep_output), torch.no_grad():
        print(learn.model.eval()(x).softmax(dim=-1), dls.vocab)
    overlay(x, torch.einsum("of,fhw->ohw", learn.model[1][-1].weight, seen["output"][0])[1])

    for layer in (trunk, trunk[-2]):
        with layer.register_backward_hook(keep_gradient), layer.register_forward_hook(keep_output):
            learn.model.eval()(x)[0, 1].backward()
        overlay(x, (seen["gradient"][0].mean((1, 2), keepdim=True) * seen["output"][0]).sum(0))
