"""Draw a figure one CVPR column wide, add to it with matplotlib, and save it in the current folder."""

import viewshift

figure = viewshift.figure("spread", "demo", clip="kick-p1-c1", model="nucla-va", width="cvpr", note=False)
figure.figure.text(0.01, 0.99, "(a)", verticalalignment="top", fontweight="bold")
figure.save("spread.pdf")
figure.save("spread.csv")
print("For the caption:", figure.recipe.caption)
