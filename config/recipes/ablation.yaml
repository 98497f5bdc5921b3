# Three experiments beside the main run. They share every stage on which they agree.
experiments:
  strict:
    score: { min_score: 75 }
  rules-only:
    review: { backend: none }
  pyscenedetect:
    split: { detector: adaptive }
