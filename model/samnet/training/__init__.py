"""From data to a trained network: defaults, the search, the loop over epochs and the scores."""
