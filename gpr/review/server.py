"""The review's web application. It serves its page, the survey's radargrams and the report, and no more."""

import re

from flask import Flask, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from gpr.errors import InputError
from gpr.options import LANGUAGES
from gpr.report import tile_packs
from gpr.report.naming import Naming
from gpr.report.outputs import OUTPUT_NAMES
from gpr.report.thumbnails import defect_thumbnail
from gpr.report.viewer_data import viewer_phrases
from gpr.review import radargrams
from gpr.review.commands import Command
from gpr.review.folder import OutputFolder, ReviewState
from gpr.review.issuing import ISSUED, next_revision, revisions
from gpr.review.journal import Conflict
from gpr.review.lookup import findings_of
from gpr.review.report_refresher import ReportRefresher
from gpr.review.review import MOST_NOTE_CHARACTERS, Review
from gpr.review.views import Json, place_of, view_of
from gpr.survey.grading.lines import FileResult
from gpr.web.app import make_app
from gpr.web.guard import REPORT_POLICY
from gpr.web.pages import PAGE
from gpr.web.tiles import amplitude_tile

_REPORT_FILE = re.compile(
    rf"(?P<revision>{ISSUED}/revision-[0-9]+/)?"
    rf"({'|'.join(map(re.escape, OUTPUT_NAMES))}|{tile_packs.FOLDER}/[0-9a-f-]+\.js)"
)


def review_app(folder: OutputFolder, refresher: ReportRefresher, port: int) -> Flask:
    app = make_app(__name__, port, folder.out)
    _add_page(app, folder, refresher)
    _add_radargrams(app, folder)
    _add_report(app, folder, refresher)
    return app


def _naming(state: ReviewState) -> Naming:
    language = request.args.get("language")
    return Naming.of(state.results, language if language in LANGUAGES else None)


def _add_page(app: Flask, folder: OutputFolder, refresher: ReportRefresher) -> None:
    def status(state: ReviewState) -> Json:
        is_written = folder.is_written(state)
        return {
            "name": state.name,
            "isWritten": is_written,
            "problem": "" if is_written else refresher.problem,
        }

    def view(tab: str) -> Json:
        state, (done, undone) = folder.now(), folder.journal.history(tab)
        if not state.results.files:
            raise InputError("no file of the survey could be examined, so there is nothing to review")
        shown = view_of(
            state, _naming(state), request.args.get("line", type=int), request.args.get("scene", "")
        )
        return shown | status(state) | {"canUndo": bool(done), "canRedo": bool(undone)}

    @app.get("/")
    def page() -> ResponseReturnValue:
        naming = _naming(state := folder.now())
        settings = {
            "language": naming.words.language,
            "words": naming.words.unfilled("page_", "verdict_", "origin_") | viewer_phrases(naming),
            "tileTraces": radargrams.TILE_TRACES,
        }
        title = state.results.record.survey.cover.get("tunnel") or folder.out.resolve().name
        html = render_template(
            "review.html", words=naming.words, title=title, settings=settings, most_note=MOST_NOTE_CHARACTERS
        )
        return html.encode(errors="replace")

    @app.get("/api/status")
    def get_status() -> ResponseReturnValue:
        return status(folder.now())

    @app.get("/api/view")
    def get_view() -> ResponseReturnValue:
        return view(request.args.get("tab", ""))

    @app.post("/api/edit")
    def edit() -> ResponseReturnValue:
        try:
            command = Command.model_validate_json(request.get_data())
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"this is no edit: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        touched = command.carry_out(folder)
        return view(command.tab) | {"touched": place_of(touched, folder.now().results)}


def _add_radargrams(app: Flask, folder: OutputFolder) -> None:
    opened = radargrams.RawDisplays(folder.out)

    def file_of(fingerprint: str) -> FileResult:
        files = folder.lately().results.files.values()
        return next((one for one in files if one.fingerprint == fingerprint), None) or abort(404)

    def radargram(fingerprint: str, trace: int) -> radargrams.RawDisplay:
        if trace >= (one := file_of(fingerprint)).shape[1]:
            abort(404)
        return opened.of(one, folder.lately().results.record)

    @app.get("/tiles/<fingerprint>/<pack>/<int:index>")
    def stored_tile(fingerprint: str, pack: str, index: int) -> ResponseReturnValue:
        jpeg = tile_packs.jpeg_in(file_of(fingerprint), pack, index) or abort(404)
        return Response(jpeg, mimetype="image/jpeg")

    @app.get("/raw/<fingerprint>/tiles/<int:tile>")
    def raw_tile(fingerprint: str, tile: int) -> ResponseReturnValue:
        display = radargram(fingerprint, start := tile * radargrams.TILE_TRACES)
        return amplitude_tile(display.shown.traces(start, start + radargrams.TILE_TRACES), display.limits)

    @app.get("/raw/<fingerprint>/traces/<int:trace>")
    def raw_trace(fingerprint: str, trace: int) -> ResponseReturnValue:
        return radargram(fingerprint, trace).recorded(trace)

    @app.get("/pictures/<key>")
    def picture(key: str) -> ResponseReturnValue:
        results = folder.now().results
        defects = (defect for line in results.lines for defect in findings_of(line) if defect.key == key)
        defect = next(defects, None) or abort(404)
        return Response(
            defect_thumbnail(defect, Naming.of(results).colour(defect.label)), mimetype="image/jpeg"
        )


def _add_report(app: Flask, folder: OutputFolder, refresher: ReportRefresher) -> None:
    @app.get("/report/<path:name>")
    def report(name: str) -> ResponseReturnValue:
        named = _REPORT_FILE.fullmatch(name) or abort(404)
        if not named["revision"] and name in OUTPUT_NAMES and not refresher.write():
            message = _naming(folder.now()).words("page_unwritten", problem=refresher.problem)
            return Response(message, 503, mimetype="text/plain")
        path = (folder.out / name).resolve()
        if not (path.is_relative_to(folder.out.resolve()) and path.is_file()):
            abort(404)
        response = send_file(path)
        response.headers["Content-Security-Policy"] = REPORT_POLICY
        return response

    @app.get("/api/revisions")
    def get_revisions() -> ResponseReturnValue:
        issued = [
            {
                "number": number,
                "path": str(path.absolute()),
                "link": f"/report/{ISSUED}/{path.name}/{PAGE}",
            }
            for number, path in revisions(folder.out).items()
        ]
        return {"issued": issued, "next": next_revision(folder)}

    @app.post("/api/revisions")
    def issue() -> ResponseReturnValue:
        asked = request.get_json()
        if not isinstance(asked, dict):
            abort(400)
        if asked.get("name") != folder.now().name:  # nobody signs what they have not seen
            raise Conflict
        Review(folder).issue(with_unreviewed=asked.get("withUnreviewed") is True)
        return get_revisions()
