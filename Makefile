PYTHON ?= python3
# `make test CONSTRAINTS=` in a fresh clone tries the newest releases in place of the pinned ones.
CONSTRAINTS ?= constraints.txt
BIN := .venv/bin
INSTALLED := .venv/installed
LESSONS ?= $(wildcard nbs/lessons/*.ipynb)
README_TEXT := $(BIN)/jupyter nbconvert nbs/index.ipynb --to markdown --stdout --log-level ERROR \
	| sed -E 's,\]\((lessons|manual|api)/,](nbs/\1/,g'

.PHONY: demo lab test lint sync export outputs

demo: $(INSTALLED)
	$(BIN)/rawtorch ladder sample

lab: $(INSTALLED)
	$(BIN)/jupyter lab nbs/lessons --LabApp.news_url=None \
		--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate

test: lint sync
	$(BIN)/nbdev_test
	$(BIN)/pytest -q -n 2

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Exports into a copy that has no generated files, so that a module whose notebook is gone shows up too.
sync: $(INSTALLED)
	rm -rf build/sync && mkdir -p build/sync && cp -R nbs rawtorch pyproject.toml build/sync
	find build/sync/rawtorch -name '*.py' ! -name __init__.py -delete
	cd build/sync && ../../$(BIN)/nbdev-export
	diff -ru -x __pycache__ rawtorch build/sync/rawtorch || { echo 'rawtorch/ is out of date: make export'; false; }
	$(README_TEXT) | diff -u README.md - || { echo 'README.md is out of date: make export'; false; }
	rm -rf build/sync

export: $(INSTALLED)
	$(BIN)/ruff format -q
	find rawtorch -name '*.py' ! -name __init__.py -delete
	$(BIN)/nbdev-export
	$(README_TEXT) > README.md

# Runs the lessons at a reader's size on real data, then drops the outputs that show a data set's photos.
outputs: $(INSTALLED)
	TQDM_DISABLE=1 $(BIN)/jupyter nbconvert $(LESSONS) --to notebook --inplace --execute \
		--ExecutePreprocessor.record_timing=False
	$(BIN)/jupyter nbconvert $(LESSONS) --to notebook --inplace --CoalesceStreamsPreprocessor.enabled=True \
		--TagRemovePreprocessor.enabled=True --TagRemovePreprocessor.remove_all_outputs_tags=photos
	for lesson in $(LESSONS); do $(BIN)/nbdev-clean --fname $$lesson; done

$(INSTALLED): settings.ini pyproject.toml $(CONSTRAINTS)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --disable-pip-version-check -q $(if $(CONSTRAINTS),-c $(CONSTRAINTS)) -e '.[dev,onnx,projects]'
	touch $@
