# Rules, a model, or both, and a sweep of one threshold. The experiments share every stage on which they agree.
# For precision and recall, label a test set with `reelsift review DIR --sample` and run again.
experiments:
  rules-only:
    review: { backend: none }
  model-only:
    score:
      min_score: 0
      reject: { dark: null, blown_out: null, blank: null, blurred: null, static: null, shaking: null }
  both: {} # The configuration as it stands.
  min-score: # Gives min-score-30 to min-score-80.
    grid:
      score.min_score: [30, 40, 60, 70, 80]
