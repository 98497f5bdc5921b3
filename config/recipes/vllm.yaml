# Review through vLLM, which answers many requests at once. Each GPU job starts its own server.
# Install vLLM in an environment of its own, and put the full path of its `vllm` first below.
review:
  backend: openai
  model: Qwen/Qwen3-VL-4B-Instruct
  concurrency: 64
  server_command:
    - vllm
    - serve
    - "{model_path}"
    - --served-model-name={model}
    - --host=127.0.0.1
    - --port={port}
    - --max-model-len=8192
    - '--limit-mm-per-prompt={"image": 6, "video": 0}'
