"""An owner's saved reports. A client names one, and never its file."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import StreamingResponse

from rosesql.errors import InputError
from rosesql.export import export_together
from rosesql.reply import Reply
from rosesql.reports import shelf
from rosesql.reports.review import review
from rosesql.web import responses
from rosesql.web.downloads import GIVES_A_FILE, download
from rosesql.web.failures import Json
from rosesql.web.requests import NewReport, ReportRun, Text
from rosesql.web.routes.answers import answered
from rosesql.web.site import Own, Site, ThisSite
from rosesql.web.workspace import MAIN, Workspace

router = APIRouter(prefix="/reports", tags=["reports"])


@router.get("", response_model=list[responses.Report | responses.UnreadableReport])
def list_reports(own: Own, site: ThisSite) -> Json:
    return Json(_described(shelf.listing(own.owner), own, site))


@router.post("", status_code=201, response_model=responses.Report)
async def save_report(new: NewReport, own: Own, site: ThisSite) -> Json:
    def save() -> Json:
        path = shelf.named(new.name, own.owner)
        source, chat = own.chat(new.conversation)
        if path.exists() and not new.overwrite:
            advice = "Choose another name, or allow overwriting."
            raise HTTPException(409, f"A report called {new.name} already exists. {advice}")
        source.database.save_report(answered(chat.reply(new.turn)), path, new.overwrite)
        return Json(_described([shelf.summary(path)], own, site)[0], 201)

    return await site.work.run(own.owner, save)


@router.post("/{name}/run", response_model=responses.Reply)
async def run_report(name: str, run: ReportRun, own: Own, site: ThisSite) -> Json:
    """Runs it on any of your sources, with other values for its parameters and no model."""
    if "today" in run.values:
        raise InputError("The report has no parameter 'today'. Choose from its parameters.")

    def rerun() -> Json:
        database = own.source(run.source).database
        reply = database.run_report(shelf.existing(name, own.owner), site.today, **run.values)
        return Json(site.discretion.reply(reply.to_dict()))

    return await site.work.run(own.owner, rerun)


@router.get("/review", **GIVES_A_FILE)
async def run_review(
    name: Annotated[list[Text], Query()], own: Own, site: ThisSite
) -> StreamingResponse:
    """One workbook of several reports, each run on the source that it was saved from."""

    def run(path: Path, _values: object) -> Reply:
        if not (source := _described([shelf.summary(path)], own, site)[0]["source"]):
            raise InputError("The data that it was saved from is not here. Run it by itself.")
        return own.source(source).database.run_report(path, site.today)

    def write() -> StreamingResponse:
        replies = review([shelf.existing(each, own.owner) for each in name], {}, run)
        return download("Review", "xlsx", lambda path: export_together(replies, path, False))

    return await site.work.run(own.owner, write)


@router.delete("/{name}", status_code=204)
def delete_report(name: str, own: Own) -> None:
    shelf.delete(shelf.existing(name, own.owner))


def _described(reports: list[dict[str, Any]], own: Workspace, site: Site) -> list[dict[str, Any]]:
    """With a source's id in place of the database's path or address."""
    sources = {own.uploads.location(each): each.id for each in own.uploads.kept()}
    sources[site.database._source.location] = MAIN
    for report in reports:
        if "error" in report:
            report["error"] = site.discretion.hide(report["error"])
        else:
            report["source"] = sources.get(report.pop("database"))
    return reports
