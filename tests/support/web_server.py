"""A server on loopback that serves files, misbehaves on request, and stands in for the Internet Archive."""

import hashlib
import json
import re
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.loopback import LoopbackServer


@dataclass
class Reply:
    body: bytes | dict | list = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None  # Bytes.
    pause_s: float = 0  # Before the connection is cut, or the body sent.
    ranges: bool = True
    has_length: bool = True


@dataclass
class Request:
    path: str
    query: dict
    headers: dict


class WebServer(LoopbackServer):
    """`pages[path]` is a Reply, a function from a Request to one, or a list of them whose last one stays."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(_Handler)
        self.pages, self.requests = {}, []
        self.busy = self.busiest = 0

    def serve(self, path, *replies):
        self.pages[path] = [Reply(reply) if isinstance(reply, bytes | dict) else reply for reply in replies]
        return self.url + path

    def asked(self, prefix):
        return [request for request in self.requests if request.path.startswith(prefix)]

    def archive(self, **settings):
        return {"url": self.url, "requests_per_second": 1000, **settings}

    def search(self, identifiers, page_size=100):
        def page(request):
            start = int(request.query.get("cursor", "=0")[1:])
            more = {"cursor": f"={start + page_size}"} if start + page_size < len(identifiers) else {}
            items = [{"identifier": name} for name in identifiers[start : start + page_size]]
            return Reply({"items": items, "count": len(items), "total": len(identifiers), **more})

        self.serve("/services/search/v1/scrape", page)
        return page

    def item(self, identifier, videos, **metadata):
        """As the Archive does, a download redirects to a storage path."""
        files = []
        for number, (name, content) in enumerate(videos.items()):
            stored = self.serve(f"/storage/{identifier}/{number}", content)
            self.serve(f"/download/{identifier}/{name}", Reply(status=302, headers={"Location": stored}))
            checks = {"size": str(len(content)), "md5": hashlib.md5(content).hexdigest()}
            files.append({"name": name, "source": "original", "format": "MPEG4", **checks})
        self.serve(f"/metadata/{identifier}", {"metadata": {"identifier": identifier, **metadata}, "files": files})


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        reply = self.server.pages.get(unquote(urlsplit(self.path).path), [None])[-1]
        is_file = isinstance(reply, Reply) and reply.status == 200
        self._head(200 if is_file else 404, {"Content-Length": len(reply.body)} if is_file else {})

    def do_GET(self):
        server, parts = self.server, urlsplit(self.path)
        request = Request(unquote(parts.path), dict(parse_qsl(parts.query)), dict(self.headers))
        with server.lock:
            server.requests.append(request)
            replies = server.pages.get(request.path, [Reply(b"<html>no</html>", 404)])
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
        reply = reply(request) if callable(reply) else reply
        time.sleep(reply.pause_s if reply.cut_after is None else 0)
        with server.lock:
            server.busy -= 1
        self._send(reply)

    def _send(self, reply):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        status, headers = reply.status, {"ETag": f'"{hash(body)}"'}
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if wanted and reply.ranges and status == 200 and self.headers.get("If-Range") in (None, headers["ETag"]):
            start, end = int(wanted[1]), min(int(wanted[2] or len(body)) + 1, len(body))
            status, headers["Content-Range"] = 206, f"bytes {start}-{end - 1}/{len(body)}"
            body = body[start:end]
        self._head(status, headers | ({"Content-Length": len(body)} if reply.has_length else {}) | reply.headers)
        self.wfile.write(body[: reply.cut_after])
        self.wfile.flush()
        time.sleep(0 if reply.cut_after is None else reply.pause_s)

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
