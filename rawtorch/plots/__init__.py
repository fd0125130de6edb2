"""Pictures of batches, training runs and predictions, for any PyTorch classifier."""

from .charts import plot_confusion, plot_curves, plot_rates
from .grids import image_grid, plot_batch, plot_predictions, plot_top_losses
from .overlays import overlay, plot_heat_maps

__all__ = [
    "image_grid",
    "overlay",
    "plot_batch",
    "plot_confusion",
    "plot_curves",
    "plot_heat_maps",
    "plot_predictions",
    "plot_rates",
    "plot_top_losses",
]
