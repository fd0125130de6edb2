"""Proving a train.py as a file: watching it run, having fastai follow, and saying what differs."""
