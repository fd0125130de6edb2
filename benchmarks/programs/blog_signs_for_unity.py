"""After github.com/cj-mills/christianjmills, posts/fastai-to-unity-tutorial/part-1/index.md."""

from fastai.vision.all import *

WIDE = (32, 56)
geometry_and_light = aug_transforms(
    size=WIDE,
    mult=1.0,
    do_flip=False,
    flip_vert=False,
    max_rotate=0.0,
    min_zoom=0.5,
    max_zoom=1.5,
    max_lighting=0.5,
    max_warp=0.2,
    p_affine=0.0,
    pad_mode=PadMode.Border,
)
dls = ImageDataLoaders.from_folder(
    path=Path("data/shapes"),
    valid_pct=0.2,
    bs=6,
    item_tfms=[FlipItem(p=1.0), Resize(WIDE, method=ResizeMethod.Pad, pad_mode=PadMode.Border)],
    batch_tfms=[Contrast(max_lighting=0.25), Saturation(max_lighting=0.25), Hue(max_hue=0.05), *geometry_and_light],
)
dls.train.show_batch()
dls.valid.show_batch()
with dls.valid.dataset.set_split_idx(0):
    dls[1].show_batch()
learn = vision_learner(dls, resnet18, metrics=[error_rate, accuracy]).to_fp16()


def train(learn):
    with dls.valid.dataset.set_split_idx(0):
        learn.lr_find(num_it=20, suggest_funcs=[valley, minimum, steep])
        learn.fine_tune(1, base_lr=2e-3)
    mirrored = Image.open("data/table/test/t0.jpg").transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    print(learn.predict(PILImage.create(mirrored)))
    with dls.valid.dataset.set_split_idx(0):
        learn.show_results()
        Interpretation.from_learner(learn).plot_top_losses(k=4, figsize=(6, 4))
    print(learn.dls.after_item, learn.dls.after_batch)

    mean, std = (tensor(values)[:, None, None] for values in imagenet_stats)
    batch = ((tensor(mirrored.resize((32, 32))).permute(2, 0, 1) / 255 - mean) / std)[None]
    with torch.no_grad():
        print(learn.dls.vocab[learn.model(batch).softmax(dim=1).argmax()])
    torch.onnx.export(
        learn.model.cpu(),
        batch,
        f"signs-{learn.arch.__name__}.onnx",
        opset_version=9,
        input_names=["photo"],
        output_names=["logits"],
        dynamic_axes={"photo": {2: "rows", 3: "columns"}},
        dynamo=False,
    )
    Path("classes.json").write_text(json.dumps({"classes": list(learn.dls.vocab)}))
