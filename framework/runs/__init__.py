"""From the overrides on a command line, through Hydra, to finished runs."""
