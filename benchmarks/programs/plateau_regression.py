"""After a script on GitHub that regresses from a table, and lowers its rate on a plateau."""

from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")
table = table.assign(file="data/digits/" + table.is_valid.map({False: "train", True: "valid"}))
table["file"] += [f"/{n % 2}/{n}.png" for n in table.index]
dls = ImageDataLoaders.from_df(
    table[["file", "score", "is_valid"]], fn_col=0, label_col=1, valid_col=2, y_block=RegressionBlock(), bs=6
)
learn = cnn_learner(dls, resnet18, metrics=[R2Score(), mse, rmse, mae])
Path("models/kept").mkdir(parents=True)


def train(learn):
    lower = ReduceLROnPlateau(monitor="valid_loss", min_delta=0.1, patience=2)
    learn.fine_tune(3, cbs=[SaveModelCallback(fname="./kept/best.pth"), lower])
    learn.export("./models/kept/trained.pkl")
