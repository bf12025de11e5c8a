# @package _global_
# Paragraph vectors for sentiment, chosen on a validation split of the IMDB reviews.
defaults:
  - override /corpus: imdb
  - override /model: pv_dbow
  - override /evaluator: classification
  - _self_

corpus:
  phrases: 2
  phrase_threshold: 3
objective:
  negatives: 20
  noise_exponent: 0.75
train:
  epochs: 20
  lr: 0.05
evaluator:
  retrain: true  # so that the scored model has read no test text
