"""`reelsift review`: serves the review page on loopback, to those who have its token."""

import getpass
import io
import logging
import secrets
import socket
from typing import Any

from flask import Flask, Response, abort, request, send_file
from werkzeug.serving import make_server

from reelsift.errors import ReelsiftError
from reelsift.reports.render import templates
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import sprite
from reelsift.review_ui.session import ReviewSession

LOOPBACK = "127.0.0.1"
MOST_QUEUED = 5000
HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def serve(results: Results, port: int, sample: bool, redraw: bool) -> None:
    session, token = ReviewSession(results), secrets.token_urlsafe(24)
    if redraw:
        session.sample(redraw=True)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # Its log of requests would repeat the token.
    with make_server(LOOPBACK, port, make_app(session, token), threaded=True) as server:
        port = server.server_address[1]
        print(
            f"Open http://{LOOPBACK}:{port}/?token={token}{'#sample' if sample or redraw else ''}\n"
            f"From another computer, first run there: ssh -N -L {port}:{LOOPBACK}:{port} "
            f"{getpass.getuser()}@{socket.gethostname()}\n"
            f"Decisions are saved in {results.layout.decisions} and take effect at the next run. "
            "Ctrl-C stops.",
            flush=True,
        )
        server.serve_forever()


def make_app(session: ReviewSession, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 100_000

    def clip() -> str:
        return request.args["clip"] if request.args["clip"] in session.ids else abort(404, "There is no such clip.")

    def is_blind() -> bool:
        return request.args.get("blind") == "true"

    @app.before_request
    def check_token() -> None:
        # In the address and not in a cookie, which a browser would also send to other users' ports.
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "Open the address that `reelsift review` printed, with its token.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(ReelsiftError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> Response:
        return Response(str(error), 500, mimetype="text/plain")

    @app.get("/")
    def page() -> str:
        return (
            templates()
            .get_template("review_ui.html.jinja")
            .render(has_embeddings=session.results.settings.embed.enabled)
        )

    @app.get("/queue")
    def queue() -> dict[str, Any]:
        left, done = session.queue(is_blind())
        return {"clips": left[:MOST_QUEUED], "done": done}

    @app.get("/search")
    def search() -> dict[str, Any]:
        by_meaning = request.args.get("by") == "meaning" and session.results.settings.embed.enabled
        return {"clips": (session.search.by_meaning if by_meaning else session.search.by_words)(request.args["text"])}

    @app.get("/similar")
    def similar() -> dict[str, Any]:
        return {"clips": session.search.similar_to(clip())}

    @app.get("/clip")
    def details() -> dict[str, Any]:
        return session.describe(clip(), is_blind())

    @app.get("/sprite")
    def thumbnail() -> Response:
        return _media(sprite(session.stored.stills(clip())), "image/jpeg")

    @app.get("/still/<int:number>")
    def still(number: int) -> Response:
        stills = session.stored.stills(clip())
        return _media(stills[number % len(stills)] if stills else None, "image/jpeg")

    @app.get("/video")
    def video() -> Response:
        return _media(session.preview(clip()), "video/webm")

    @app.post("/<any(accept, reject):verdict>")
    def judge(verdict: str) -> dict[str, Any]:
        session.judge(clip(), verdict == "accept", is_blind())
        return {}

    @app.post("/caption")
    def caption() -> dict[str, Any]:
        session.caption(clip(), request.get_data(as_text=True))
        return {}

    @app.post("/undo")
    def undo() -> dict[str, Any]:
        return {"clip": session.undo()}

    return app


def _media(content: bytes | None, kind: str) -> Response:
    response = send_file(io.BytesIO(content), kind) if content else abort(404)
    response.headers["Cache-Control"] = "private, max-age=3600"
    return response
