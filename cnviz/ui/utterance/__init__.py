"""The Lattice, Build and Consensus pages."""
