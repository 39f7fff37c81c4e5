"""Models: what they can do (`protocols`), the families that can be trained (`registry`), and their stored forms.

Each subpackage is one family. Only the registry leads into it.
"""
