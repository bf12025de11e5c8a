"""Writes new plugin packages from templates."""

from wordlab.kit.package import write_package

__all__ = ["write_package"]
