"""`samnet regress`: the random tests over many seeds, with code and functional coverage."""
