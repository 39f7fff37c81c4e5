"""How a classifier's answers hold up when its clips are changed. `measure.measure_robustness` is the way in."""
