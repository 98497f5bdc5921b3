# Review through Gemini. Its terms restrict training on its output: read them first.
review:
  backend: openai
  url: https://generativelanguage.googleapis.com/v1beta/openai/
  model: gemini-2.5-flash
  api_key_env: GEMINI_API_KEY
  max_answer_tokens: 4096 # Its thinking counts too.
