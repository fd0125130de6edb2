"""After a script on GitHub that predicts films' IMDB ratings from their posters."""

from fastai.vision.all import *


def rating_of(file):
    return float(re.search(r"\d\d", str(file)).group()) / 10


def make_learner(dls):
    class FlatDistance(nn.L1Loss):
        def forward(self, guesses, ratings):
            return super().forward(guesses.view(-1), ratings.view(-1))

    return cnn_learner(dls=dls, arch=resnet18, loss_func=FlatDistance(), metrics=mae)


posters = DataBlock(
    blocks=(ImageBlock, RegressionBlock),
    get_items=get_image_files,
    get_y=rating_of,
    splitter=RandomSplitter(valid_pct=0.2, seed=42),
    item_tfms=Resize([48, 32]),
    batch_tfms=[*aug_transforms(), Normalize.from_stats(*imagenet_stats)],
)
learn = make_learner(posters.dataloaders("data/ages", bs=6, num_workers=0, shuffle=True, persistent_workers=False))


def train(learn):
    learn.fit_one_cycle(2)
    ratings = [learn.predict(PILImage.create(f"data/table/test/t{n}.jpg"))[0][0] for n in range(2)]
    pd.DataFrame({"rating": ratings}).to_csv("ratings.csv", index=False)
