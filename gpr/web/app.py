"""The web application that every page starts from: its guards, its errors and the shared scripts."""

import hashlib
import mimetypes
import os
from pathlib import Path

from flask import Flask, jsonify, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from gpr.errors import InputError, reason
from gpr.web.errors import StaleError, UnavailableError
from gpr.web.guard import guard
from gpr.web.pages import VIEWER


def make_app(import_name: str, port: int, project: Path) -> Flask:
    """A guarded Flask application for the `static` and `templates` folders beside the module `import_name`.

    `project` is the file or folder that it works on. A template writes `<html data-project="{{ project }}">`,
    and a tab that is left open is then refused when another project is served on its port. An `InputError`
    or an `OSError` becomes `{"error": message}`. The modules of gpr/web/viewer are under `/viewer/`.
    """
    # Windows' registry may call them plain text, which browsers refuse to run or apply.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("text/html", ".html")):
        mimetypes.add_type(kind, suffix)
    app = Flask(import_name)
    name = hashlib.sha256(os.fsencode(f"{import_name} {project.resolve()}")).hexdigest()[:16]
    app.jinja_env.globals["project"] = name
    guard(app, port, name)

    @app.errorhandler(HTTPException)
    @app.errorhandler(InputError)
    @app.errorhandler(OSError)
    def tell(error: Exception) -> ResponseReturnValue:
        if isinstance(error, HTTPException):
            return jsonify(error=error.description), error.code or 500
        status = 409 if isinstance(error, StaleError) else 503 if isinstance(error, UnavailableError) else 400
        return jsonify(error=reason(error, project)), status

    @app.get("/viewer/<name>")
    def viewer(name: str) -> ResponseReturnValue:
        return send_from_directory(VIEWER, name)

    return app


def module_urls(app: Flask) -> list[str]:
    """All its scripts, for `modulepreload`: a browser would otherwise find them one import at a time."""
    folders = {"viewer": VIEWER, "static": Path(app.root_path) / "static"}
    return [f"/{name}/{path.name}" for name, folder in folders.items() for path in folder.glob("*.js")]
