"""Records runs. No other part of wordlab knows MLflow, and this part imports it only to connect."""
