# @package _global_
# A sweep: the reach of the context.
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model.window: 1,2,5,10,15
