# @package _global_
# A sweep: the width of the vectors.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.dim: 25,50,100,200,300
