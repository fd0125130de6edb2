"""The definitions of the reader's train.py and predict.py, as the lessons export them. They need nothing else of ours."""
