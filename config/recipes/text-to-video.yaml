# Pre-training data for a text-to-video model: moving, good-looking clips without overlays, with dense captions.
# The bounds are a start. Set them from a pilot's report: moving one asks no model again.
videos:
  duration_s: { min: 10 }
  height: { min: 240 }
measures: [text_area, aesthetic, overlaid_text, watermark_description]
score:
  bounds:
    motion_lk: { min: 0.5 }
    text_area: { max: 0.02 }
    aesthetic: { min: 4.5 }
review:
  backend: ollama
caption:
  enabled: true
export:
  formats: [webdataset]
  fps: 25
  height: { max: 720 }
