# @package _global_
# A sweep: each word2vec model with each objective.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: skipgram,cbow
      objective: negative_sampling,hierarchical_softmax
