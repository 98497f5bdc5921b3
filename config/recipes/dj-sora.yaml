# Data-Juicer's DJ-SORA road map: its filters with their default bounds, then tags, captions and their summary.
videos:
  width: { min: 200, max: 4096 }
  height: { min: 200, max: 4096 }
  aspect_ratio: { min: 0.428, max: 2.334 }
measures:
  - text_area
  - aesthetic
  - nsfw
  - watermark
  - tags
  - audio_tags
  - speech
  - frame_captions
  - summary
  - text_similarity
  - violence
  - gore
  - collision
  - gravity
  - light_change
  - depth_of_field
score:
  bounds:
    motion_farneback: { min: 0.07 }
    text_area: { max: 0.1 } # Data-Juicer sets none.
    aesthetic: { min: 4 }
    nsfw: { max: 0.5 }
    watermark: { max: 0.8 }
    gore: { max: 0 }
review:
  backend: ollama
caption:
  enabled: true
export:
  formats: [data-juicer]
  faces: blur
