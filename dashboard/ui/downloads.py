from collections.abc import Iterable, Sequence

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from dashboard.files.sheets import write_sheet
from dashboard.files.text import printable


def download(content: str | bytes, filename: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=printable(filename))
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})


def download_sheet(
    headers: Sequence[object], rows: Iterable[Sequence[object]], name: str
) -> HttpResponse:
    # Excel needs the byte order mark to read UTF-8.
    content = write_sheet(headers, rows).encode("utf-8-sig")
    return download(content, f"{name}.csv", "text/csv; charset=utf-8")
