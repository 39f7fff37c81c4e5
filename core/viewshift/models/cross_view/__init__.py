"""The cross-view flow network of Li et al. (NeurIPS 2018), and its action classifier."""
