"""The plain counterparts of what fastai has and the course lacks. `port` copies them, so none imports fastai."""
