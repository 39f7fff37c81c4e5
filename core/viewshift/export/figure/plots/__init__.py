"""Plots for print: what each shows as plain data, the functions that build it, and its drawing."""
