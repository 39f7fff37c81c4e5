"""Talks as files: one film, a PDF or a PowerPoint file."""
