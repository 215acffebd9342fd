"""SpikeProp and SpikeLM, software-only comparisons."""
