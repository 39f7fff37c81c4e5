"""Reading arrays, pickles, text and images, whatever data set they belong to."""
