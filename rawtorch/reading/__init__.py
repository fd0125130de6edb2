"""From people's folders and label sheets to one table of photos, split so that no score is flattered."""
