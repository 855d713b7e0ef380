"""The builder and its trace; the network, pruning and consensus."""
