"""Does a learned camera bring a take's three views closer together than a fixed rule does?"""

import viewshift

clips = viewshift.open("demo").where(performer=4)
evaluation = viewshift.evaluate(["torso", "nucla-va"], clips)

print(evaluation.per_clip.pivot_table(index="label", columns="model", values="spread").round(1))
print(evaluation.paired.query("by == 'all'")[["figure", "difference", "low", "high", "p_value"]].round(3))
