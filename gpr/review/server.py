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
from gpr.review.issuing import ISSUED, issue, next_revision, revisions
from gpr.review.journal import Conflict
from gpr.review.lookup import findings_of
from gpr.review.recalibration import RecalibrationError
from gpr.review.report_refresher import ReportRefresher
from gpr.review.review import MOST_NOTE_CHARACTERS
from gpr.review.views import Json, cautions, place_of, recalibration_rows, view_of
from gpr.survey.grading.lines import FileResult
from gpr.web.app import make_app, module_urls
from gpr.web.guard import REPORT_POLICY
from gpr.web.pages import PAGE
from gpr.web.tiles import amplitude_tile

_REPORT_FILE = re.compile(
    rf"(?P<revision>{ISSUED}/revision-[0-9]+/)?"
    rf"({'|'.join(map(re.escape, OUTPUT_NAMES))}|{tile_packs.FOLDER}/[0-9a-f-]+\.js)"
)


def review_app(folder: OutputFolder, refresher: ReportRefresher, port: int) -> Flask:
    app, raw_files = make_app(__name__, port, folder.out), radargrams.RawFiles(folder.out)
    _add_page(app, folder, refresher, raw_files)
    _add_radargrams(app, folder, raw_files)
    _add_report(app, folder, refresher)
    return app


def _naming(state: ReviewState) -> Naming:
    language = request.args.get("language")
    return Naming.of(state.results, language if language in LANGUAGES else None)


def _add_page(
    app: Flask, folder: OutputFolder, refresher: ReportRefresher, raw_files: radargrams.RawFiles
) -> None:
    def status(state: ReviewState, index: int | None) -> Json:
        is_written, results = folder.is_written(state), state.results
        files = (file for i, line in enumerate(results.lines) if i == index for file in line.owned)
        faults = ((file, raw_files.fault(file, results.record)) for file in files)
        return {
            "name": state.name,
            "isWritten": is_written,
            "problem": "" if is_written else refresher.problem,
            "rawFaults": [
                {"line": index, "fingerprint": file.fingerprint, "fault": fault[0], "path": str(fault[1])}
                for file, fault in faults
                if fault
            ],
        }

    @app.get("/")
    def page() -> ResponseReturnValue:
        naming = _naming(state := folder.now())
        settings = {
            "language": naming.words.language,
            "words": naming.words.unfilled("page_", "verdict_") | viewer_phrases(naming),
            "tileTraces": radargrams.TILE_TRACES,
        }
        title = state.results.record.survey.cover.get("tunnel") or folder.out.resolve().name
        html = render_template(
            "review.html",
            words=naming.words,
            title=title,
            settings=settings,
            most_note=MOST_NOTE_CHARACTERS,
            modules=module_urls(app),
        )
        return html.encode(errors="replace")

    @app.get("/api/status")
    def get_status() -> ResponseReturnValue:
        return status(folder.now(), request.args.get("line", type=int))

    @app.get("/api/view")
    def get_view() -> ResponseReturnValue:
        state, (done, undone) = folder.now(), folder.journal.history(request.args.get("tab", ""))
        if not state.results.files:
            raise InputError("no file of the survey could be examined, so there is nothing to review")
        shown = view_of(
            state, _naming(state), request.args.get("line", type=int), request.args.get("scene", "")
        )
        return shown | status(state, shown["line"]) | {"canUndo": bool(done), "canRedo": bool(undone)}

    @app.post("/api/edit")
    def edit() -> ResponseReturnValue:
        try:
            command = Command.model_validate_json(request.get_data())
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"this is no edit: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        try:
            touched = command.carry_out(folder)
        except RecalibrationError as error:
            return {"recalibration": recalibration_rows(error.lines, _naming(folder.now()))}
        # The edit is on disk. The page asks for the results when it has no more edits to send.
        return {"touched": place_of(touched, folder.in_place().results)}


def _add_radargrams(app: Flask, folder: OutputFolder, raw_files: radargrams.RawFiles) -> None:
    def file_of(fingerprint: str) -> FileResult:
        files = folder.lately().results.files.values()
        return next((one for one in files if one.fingerprint == fingerprint), None) or abort(404)

    def opened(fingerprint: str, trace: int) -> tuple[FileResult, radargrams.RawFile]:
        if trace >= (file := file_of(fingerprint)).shape[1]:
            abort(404)
        return file, raw_files.of(file, folder.lately().results.record)

    @app.get("/tiles/<fingerprint>/<pack>/<int:index>")
    def stored_tile(fingerprint: str, pack: str, index: int) -> ResponseReturnValue:
        jpeg = tile_packs.jpeg_in(file_of(fingerprint), pack, index) or abort(404)
        return Response(jpeg, mimetype="image/jpeg")

    @app.get("/raw/<fingerprint>/tiles/<int:tile>")
    def raw_tile(fingerprint: str, tile: int) -> ResponseReturnValue:
        file, raw = opened(fingerprint, start := tile * radargrams.TILE_TRACES)
        display = raw.display(file, request.args.get("display", "processed"))
        return amplitude_tile(display.shown.traces(start, start + radargrams.TILE_TRACES), display.limits)

    @app.get("/raw/<fingerprint>/traces/<int:trace>")
    def raw_trace(fingerprint: str, trace: int) -> ResponseReturnValue:
        file, raw = opened(fingerprint, trace)
        return raw.recorded(trace, file.predictions.edges)

    @app.get("/thumbnails/<key>")
    def thumbnail(key: str) -> ResponseReturnValue:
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
        state = folder.now()
        return {"issued": issued, "next": next_revision(folder), "cautions": cautions(state, _naming(state))}

    @app.post("/api/revisions")
    def post_revision() -> ResponseReturnValue:
        asked = request.get_json()
        if not isinstance(asked, dict):
            abort(400)
        with folder.store.locked():
            # Nobody signs what they have not seen, nor again what another tab has just issued.
            if (asked.get("name"), asked.get("number")) != (folder.now().name, next_revision(folder)):
                raise Conflict
            issue(folder, asked.get("withUnreviewed") is True)
        return get_revisions()
