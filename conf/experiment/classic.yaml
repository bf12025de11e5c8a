# @package _global_
# gensim's default settings and vectors, for skip-gram and CBOW with either objective.
defaults:
  - override /model: skipgram
  - _self_

corpus:
  min_count: 5
model:
  dim: 100
  window: 5
  dynamic_window: true
  vectors: input
  center: false
  gradient: whole
objective:
  negatives: 5
  noise_exponent: 0.75
train:
  epochs: 5
  lr: 0.025
  min_lr: 0.0001
  subsample: 0.001
  subsample_rule: gensim
