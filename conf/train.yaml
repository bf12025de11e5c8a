# The root of `wordlab train`. The options of each group are the fields of its dataclass, and the choices of
# model, objective and evaluator are the installed plugins: `wordlab plugins` lists both.
defaults:
  - options
  - corpus: demo
  - model: cbow
  - objective: default  # the model's own
  - evaluator: default
  - tracking: mlflow
  - _self_
  - experiment: none
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

output: null  # a new folder under outputs/

hydra:
  output_subdir: null  # Hydra's copies of the config would hold the tracking URI's password
  sweep:
    dir: ${output}
    subdir: ""
