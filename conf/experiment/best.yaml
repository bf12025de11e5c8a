# @package _global_
# The most accurate word vectors found within the time that gensim's default skip-gram takes.
model:
  dim: 300
  subwords: true
  min_n: 6
  max_n: 6
  vectors: sum
  center: true
objective:
  noise_exponent: 0.5
train:
  epochs: 15
