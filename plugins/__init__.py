"""The built-in models, objectives and evaluators. They register as any outside plugin does."""
