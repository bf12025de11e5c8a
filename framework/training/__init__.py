"""From a corpus, a model and an objective to a trained model."""
