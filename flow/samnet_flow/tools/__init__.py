"""Finding, fetching, caching and running outside programs."""
