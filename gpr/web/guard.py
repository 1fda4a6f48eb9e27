"""Keeps other sites that the browser has open from reading or changing what is served."""

from flask import Flask, Response, abort, request

LOOPBACK = "127.0.0.1"
_MOST_BODY_BYTES = 2 << 20
_PAGE_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
#: The report is one file, with its scripts and styles inside.
REPORT_POLICY = _PAGE_POLICY.replace("default-src 'self'", "default-src 'self' 'unsafe-inline'")


def guard(app: Flask, port: int, project: str) -> None:
    app.config["MAX_CONTENT_LENGTH"] = _MOST_BODY_BYTES
    hosts = {
        f"{name}{suffix}" for name in (LOOPBACK, "localhost") for suffix in (f":{port}", *[""] * (port == 80))
    }

    @app.before_request
    def refuse_strangers() -> None:
        # A site can point its own name at this machine, and is then its own origin. Only Host shows that.
        host = request.headers.get("Host", "").lower()
        if host not in hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403)
        # Images and scripts are fetched with no Origin. A link to the page itself is harmless.
        is_link = request.path == "/" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none") and not is_link:
            abort(403)
        if request.method == "POST" and not request.is_json:  # which no form can send
            abort(415)
        if request.headers.get("GPR-Project", project) != project:
            abort(410, "this address now serves another project; reload the page")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response
