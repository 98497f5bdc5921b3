"""A scripted server for a job to start: `python fake_vllm.py --port PORT --model FILE`.

Its texts are the content of the model's file. Like vLLM, it wants the key in $VLLM_API_KEY unless `--api-key` gives
another. It appends a line about each start to the file that $FAKE_VLLM_LOG names.
"""

import argparse
import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.support.chat_server import ChatServer


def main():
    parser = argparse.ArgumentParser()
    for flag in ("--port", "--model", "--api-key", "--threads"):
        parser.add_argument(flag)
    given = parser.parse_args()
    server, text = ChatServer(int(given.port)), Path(given.model).read_text()
    server.key = given.api_key or os.environ.get("VLLM_API_KEY")
    server.script = lambda number: server.fill_in(number, reason=text, caption=text)
    start = {"key": server.key, "words": sys.argv, "reports_usage": "VLLM_NO_USAGE_STATS" not in os.environ}
    with Path(os.environ["FAKE_VLLM_LOG"]).open("a") as log:
        print(json.dumps(start), file=log)
    server.serve_forever()


if __name__ == "__main__":
    main()
