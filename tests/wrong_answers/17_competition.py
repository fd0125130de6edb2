# hint: What kind of list
class WeightedEnsemble(nn.Module):
    def __init__(self, members, weights):
        super().__init__()
        self.members, self.weights = members, weights

    def forward(self, images):
        return sum(w * m(images).softmax(dim=1) for m, w in zip(self.members, self.weights)).log()


# hint: return logits, not probabilities
class WeightedEnsemble(nn.Module):
    def __init__(self, members, weights):
        super().__init__()
        self.members, self.weights = nn.ModuleList(members), weights

    def forward(self, images):
        return sum(w * m(images).softmax(dim=1) for m, w in zip(self.members, self.weights)) / sum(self.weights)


# hint: each member's probabilities
class WeightedEnsemble(nn.Module):
    def __init__(self, members, weights):
        super().__init__()
        self.members, self.weights = nn.ModuleList(members), weights

    def forward(self, images):
        return sum(w * m(images) for m, w in zip(self.members, self.weights)) / sum(self.weights)


# hint: Use the weights
class WeightedEnsemble(nn.Module):
    def __init__(self, members, weights):
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, images):
        return average(torch.stack([member(images) for member in self.members]))


# hint: super().__init__()
class WeightedEnsemble(nn.Module):
    def __init__(self, members, weights):
        self.members, self.weights = members, weights


# hint: keep shuffling
def split_again(photos):
    cut = len(photos) // 5
    return photos[cut:], photos[:cut]


# hint: its own generator
def split_again(photos):
    torch.manual_seed(0)
    order = torch.randperm(len(photos)).tolist()
    cut = len(photos) // 5
    return [photos[i] for i in order[cut:]], [photos[i] for i in order[:cut]]


# hint: trained on yesterday
def split_again(photos):
    return train_test_split(photos, test_size=0.2)


# hint: pixels differ
def prepare_for_test(image):
    steps = [transforms.Resize(size), transforms.CenterCrop(size), transforms.ToTensor()]
    return transforms.Compose([*steps, transforms.Normalize(IMAGENET_MEAN, IMAGENET_STD)])(image)


# hint: pixels differ
def prepare_for_test(image):
    return augment(image)


# hint: should have the shape
def prepare_for_test(image):
    return timm.data.create_transform(**timm.data.resolve_model_data_config(tuned.body))(image)


# hint: missing from the sheet
def names_of(numbers, sheet):
    return [sorted(sheet["label"].unique())[number] for number in numbers]


# hint: In which order
def names_of(numbers, sheet):
    return [sheet["label"][number] for number in numbers]


# hint: In which order
def names_of(numbers, sheet):
    return [sheet["label"].value_counts().index[number] for number in numbers]
