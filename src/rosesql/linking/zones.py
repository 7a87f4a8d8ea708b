"""Reads the time zone that a question names."""

import re
from functools import cache
from zoneinfo import available_timezones

_OTHER_NAMES = {
    "UTC": "utc gmt",
    "America/New_York": "eastern est edt",
    "America/Chicago": "central cst cdt",
    "America/Denver": "mountain mst mdt",
    "America/Los_Angeles": "pacific pst pdt california",
    "Europe/London": "uk british bst",
    "Europe/Berlin": "cet cest german european",
    "Asia/Kolkata": "india indian ist",
    "Asia/Tokyo": "japan japanese jst",
    "Asia/Shanghai": "china beijing",
    "Australia/Sydney": "aest aedt",
}
_SAID = re.compile(
    r"(?i:([\w/]+)? ?\b([\w/]+) (?:local )?time(?: ?zone)?\b)"
    r"|\b([A-Z][a-z]+(?:/\w+)+|UTC|utc|GMT|[ECMP][SD]T|CES?T|[BIJ]ST|AE[SD]T)\b"
)


def zone_in(text: str) -> str | None:
    """ "Tokyo time", "in Asia/Tokyo" or "JST"."""
    return _named(text)[0]


def words_for_zone(text: str) -> str:
    return _named(text)[1]


def _named(text: str) -> tuple[str | None, str]:
    for found in _SAID.finditer(text):
        for name in (f"{found[1]}_{found[2]}", found[2] or found[3]):
            if zone := _zones().get(name.lower()):
                return zone, f"{name.replace('_', ' ')} time zone"
    return None, ""


@cache
def _zones() -> dict[str, str]:
    areas = ("Africa/", "America/", "Asia/", "Australia/", "Europe/", "Pacific/")
    zones = sorted(zone for zone in available_timezones() if zone.startswith(areas))
    # "Wake time" and "call center time" name no zone.
    cities = {z.rpartition("/")[2].lower(): z for z in zones if not z.endswith(("Wake", "Center"))}
    others = {name: zone for zone, names in _OTHER_NAMES.items() for name in names.split()}
    return cities | {zone.lower(): zone for zone in zones} | others
