"""Hydra's root config, its groups and the experiment presets."""
