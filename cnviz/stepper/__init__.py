"""A construction step by step: its stages and moments, the data and scripts of the board, and the offline page."""
