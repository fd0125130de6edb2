"""Ways to the same answer sooner: caches, the linear probe, and batches made on the device."""
