"""The demo clips, animated from key poses so that viewshift has something to show without a data set."""
