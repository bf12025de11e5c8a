defaults:
  - analogy
  - similarity
