"""Models: what they can do (`protocols`), the families that can be trained (`registry`), and their stored forms.

`external` has the models that come from outside. Each other subpackage is one family, which only the registry
leads into.
"""
