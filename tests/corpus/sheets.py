"""A workbook as LibreOffice saves it, but with only what a reader needs."""

import io
import zipfile


def workbook(**sheets):
    def cell(value):
        if isinstance(value, str):
            lines = "".join(f"<text:p>{line}</text:p>" for line in value.splitlines())
            return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for name, rows in sheets.items()
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f"<office:document-content>{tables}</office:document-content>")
    return content.getvalue()
