"""The view adaptive LSTM of Zhang et al. (ICCV 2017)."""
