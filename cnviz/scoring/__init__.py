"""A run judged against its references: error rates, what is noise, how calls are served, and comparisons."""
