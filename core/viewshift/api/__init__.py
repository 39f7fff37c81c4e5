"""The functions that `import viewshift` offers, and their results. The commands call the same ones.

pandas, torch and matplotlib are imported where they are used, so that a command pays only for what it needs.
"""
