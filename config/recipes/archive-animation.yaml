# Animation from the Internet Archive, as timestamps: a few good clips from each film, chosen by Qwen3-VL.
# Look at `licence_status` before you use a clip.
archive:
  subject: [animation, anime, short drama]
  limit: 200
split:
  detector: adaptive
caps:
  candidates: 60 # Spread over the film.
  reviews: 5 # The best by rule score.
review:
  backend: ollama
  model: qwen3-vl:4b-instruct
