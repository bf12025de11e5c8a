# @package _global_
# A sweep: counting against predicting, at one width. Each model keeps its own window, rate and objective.
model:
  dim: 100
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: skipgram,cbow,glove,ppmi_svd,cooccurrence_svd,coals
