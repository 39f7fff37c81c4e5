"""Two models on the same clips: how much they differ, whether that is more than noise, and on which clips."""
