# The root of `wordlab eval`.
defaults:
  - evaluator: default
  - tracking: none
  - _self_
