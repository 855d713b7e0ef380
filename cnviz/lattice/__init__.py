"""The lattice as arrays; posteriors, best path and oracle."""
