"""Makes workbooks with openpyxl in the current folder (`make`), and tells what some hold (`tell FILE…`)."""

import io
import json
import re
import struct
import sys
import zipfile
from datetime import date, datetime, time

import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font, PatternFill, Protection
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table, TableFormula


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.calculation.fullCalcOnLoad = None
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def save(book, path, results=(), change=lambda parts: None):
    """openpyxl works nothing out, so `results` has each sheet's, in the order of its formulas."""
    book.save(buffer := io.BytesIO())
    source = zipfile.ZipFile(buffer)
    parts = {name: source.read(name).decode() for name in source.namelist()}
    for number, values in enumerate(map(list, results), 1):
        name = f"xl/worksheets/sheet{number}.xml"
        parts[name] = re.sub(r"</f><v ?(/>|></v>)", lambda _: f"</f><v>{values.pop(0)}</v>", parts[name])
    change(parts)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def with_footers():
    rows = [["Who", "Kind", "Amount"], ["Ann", "Taxi", 10], ["Bo", "Hotel", 25], ["Cy", "Taxi", 40]]
    save(book_of(Costs=[*rows, ["Total", None, "=C2+C3+C4"]]), "chain.xlsx", [[75]])
    save(book_of(Costs=[*rows[:2], ["Total", None, "=SUM(C2)"]]), "single.xlsx", [[10]])
    save(book_of(Costs=[*rows, [], ["Closing balance", None, "=C4"]]), "closing.xlsx", [[40]])
    save(book_of(Costs=[["Who", "Paid", "Amount"], ["Ann", date(2026, 1, 2), 10]]), "dated.xlsx")
    save(book_of(Costs=[["Closing balance", None, "=C6"], [], *rows]), "headed.xlsx", [[40]])
    save(book_of(Costs=[*rows, ["Total", None, "=SUM(C3:C4)"]]), "opening.xlsx", [[65]])
    named = book_of(Costs=[*rows, ["Total", None, "=SUM(Amounts)"]])
    named.defined_names["Amounts"] = DefinedName("Amounts", attr_text="Costs!$C$2:$C$4")
    save(named, "named.xlsx", [[75]])
    beneath = [["Typical", "All", "=AVERAGE(C2:C4)"], ["Only", "Taxi", '=SUMIF(B2:B4,"Taxi",C2:C4)']]
    save(book_of(Costs=rows + beneath), "summed.xlsx", [[25, 50]])
    hours = book_of(Week=[["Who", "Hours"], ["Ann", 1.5]])
    hours["Week"]["B2"].number_format = "[h]:mm"
    save(hours, "hours.xlsx")


def rich():
    book = book_of(
        Invoices=[
            ["Open invoices"],
            [],
            ["Invoice", "Customer", "Due", "Amount", "Tax", "Reminded"],
            [7, "Ann", date(2026, 10, 1), 100, "=D4*0.2"],
            [8, "Bo", date(2026, 10, 2), 200.5, "=D5*0.2"],
            [9, "Cy", date(2026, 10, 3), 300, "=D6*0.2"],
            ["Total", None, None, "=SUM(D4:D6)", "=SUM(E4:E6)"],
            [],
            ["Source: the ledger"],
        ],
        Summary=[
            ["Figure", "Value"],
            ["Owed", "=Invoices!D7"],
            ["Reminded", "=COUNT(Reminders)"],
            ["Twice", "=B3*2"],
            ["Hours", "=SUM(Work[Hours])"],
        ],
        Log=[["Task", "Hours", "Cost"]]
        + [[task, hours, "=Work[[#This Row],[Hours]]*10"] for task, hours in [("Call", 2), ("Post", 3)]],
    )
    sheet = book["Invoices"]
    for row in sheet["A4:F6"]:
        for cell, code in zip(row, ["0000", "General", "dd/mm/yyyy", '"£"#,##0.00', "0.00", "General"]):
            cell.number_format, cell.fill = code, PatternFill("solid", fgColor="FFFFEEAA")
    sheet["A7"].font = Font(bold=True)
    sheet.merge_cells("A9:C9")
    sheet.auto_filter.ref = "A3:F6"
    sheet.conditional_formatting.add("D4:D6", CellIsRule(operator="greaterThan", formula=["250"], font=Font(bold=True)))
    sheet.add_data_validation(DataValidation(type="list", formula1='"Ann,Bo,Cy,Di"', sqref="B4:B6"))
    book.defined_names["Reminders"] = DefinedName("Reminders", attr_text="Invoices!$F$4:$F$6")
    chart = BarChart()
    chart.add_data(Reference(sheet, min_col=4, min_row=3, max_row=6), titles_from_data=True)
    book["Summary"].add_chart(chart, "D2")
    table = Table(displayName="Work", ref="A1:C3")
    table._initialise_columns()
    for column, name in zip(table.tableColumns, ["Task", "Hours", "Cost"]):
        column.name = name
    table.tableColumns[2].calculatedColumnFormula = TableFormula(attr_text="Work[[#This Row],[Hours]]*10")
    book["Log"].add_table(table)

    def as_excel_saves_it(parts):
        def replace(name, old, new):
            assert old in parts[name], (name, old)
            parts[name] = parts[name].replace(old, new)

        first = "xl/worksheets/sheet1.xml"
        replace(first, "<f>D4*0.2</f>", '<f t="shared" ref="E4:E6" si="0">D4*0.2</f>')
        for line in (5, 6):
            replace(first, f"<f>D{line}*0.2</f>", '<f t="shared" si="0"/>')
        parts["xl/vbaProject.bin"] = "macros"
        kind = "application/vnd.ms-office.vbaProject"
        replace("[Content_Types].xml", "</Types>", f'<Default Extension="bin" ContentType="{kind}"/></Types>')
        plain = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main"
        replace("[Content_Types].xml", plain, "application/vnd.ms-excel.sheet.macroEnabled.main")
        kind = "http://schemas.microsoft.com/office/2006/relationships/vbaProject"
        link = f'<Relationship Id="macros" Type="{kind}" Target="vbaProject.bin"/>'
        replace("xl/_rels/workbook.xml.rels", "</Relationships>", link + "</Relationships>")

    save(book, "rich.xlsm", [[20, 40.1, 60, 600.5, 120.1], [600.5, 0, 0, 5], [20, 30]], as_excel_saves_it)


def awkward():
    plain = [["id", "amount", "note"], ["a", 1, "x"], ["b", 2, "y"]]
    book = book_of(Locked=plain, Merged=plain, Noted=plain + [["Total", "=SUM(B2:B3)"]], Typed=plain + [["Total", 3]])
    sheet = book.create_sheet("Owed")
    for row in [["name", "amount"], ["Ann", 1], ["Bo", 2], ["Still open", "=SUM(B2:B3)"]]:
        sheet.append(row)
    book["Locked"].protection.sheet = True
    book["Locked"]["C2"].protection = Protection(locked=False)
    book["Merged"].merge_cells("C2:C3")
    book["Noted"]["A4"].comment = Comment("Checked", "Ann")
    save(book, "awkward.xlsx", [[], [], [3]])
    save(book_of(Bare=[["id", "day"], ["a"]]), "bare.xlsx", change=without_styles)

    book = book_of(
        Days=[["id", "day", "amount", "twice"], ["a", date(2026, 1, 2), 1, "=C2*2"], ["b", None, 2, "=C3*2"]],
        Array=[["id", "first", "second"], ["a", None, 2], ["b", 3, 4]],
    )
    book.epoch = CALENDAR_MAC_1904
    book["Days"]["D4"] = "=C4*2"
    book["Array"]["B2"] = ArrayFormula("B2:C3", "=Days!C2:D3")
    save(book, "mac.xlsx", [[2, 4, 0], [1]], lambda parts: blank_result(parts, "D4"))


def without_styles(parts):
    del parts["xl/styles.xml"]
    for name in ["[Content_Types].xml", "xl/_rels/workbook.xml.rels"]:
        parts[name] = re.sub("<[^<]*styles.xml[^>]*>", "", parts[name])


def blank_result(parts, cell):
    """A formula that was filled down in advance, and shows nothing yet."""
    name = "xl/worksheets/sheet1.xml"
    parts[name] = re.sub(f'<c r="{cell}"><f>(.*?)</f><v>0</v>', rf'<c r="{cell}" t="str"><f>\1</f><v></v>', parts[name])


def for_other_formats():
    book = book_of(
        Costs=[
            ["Costs in May"],
            [],
            ["code", "team", "day", "at", "amount", "paid"],
            [7, "Ops", date(2026, 5, 1), time(14, 30), 1200.5, True],
            [8, None, datetime(2026, 5, 2, 9, 15), time(8), 3, False],
            [9, "Old", date(2026, 5, 3), time(9), 5, False],
            ["Total", None, None, None, "=SUM(E4:E6)"],
        ]
    )
    sheet = book["Costs"]
    for row in sheet["A4:E6"]:
        row[0].number_format, row[4].number_format = "0000", "[$€-407]#,##0.00"
    sheet.merge_cells("B4:B5")
    sheet.row_dimensions[6].hidden = True
    save(book, "costs.xlsx")


def binary():
    """No free program writes .xlsb, so this is put together from its records."""

    def record(kind, *fields):
        data = b"".join(struct.pack("<I", len(it)) + it.encode("utf-16-le") if isinstance(it, str) else it for it in fields)
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(data)]) + data

    def ints(*numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers)

    def row(line, cells, is_hidden=False):
        made = record(0, ints(line, 0), struct.pack("<HBBB", 300, 0, 16 * is_hidden, 0), ints(0))
        for column, (style, value) in enumerate(cells):
            is_text = isinstance(value, str)
            made += record(6 if is_text else 5, ints(column, style), value if is_text else struct.pack("<d", value))
        return made

    rows = row(0, [(0, "code"), (0, "day"), (0, "amount")]) + row(1, [(1, 7), (2, 46143), (3, 1200.5)])
    rows += row(2, [(1, 9), (2, 46145), (3, 5)], is_hidden=True)
    styles = b"".join(record(47, struct.pack("<HH", 0, code), bytes(12)) for code in (0, 164, 14, 2))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"
    parts = {
        "xl/workbook.bin": record(131) + record(143) + record(156, ints(0, 1), "rId1", "Costs") + record(144) + record(157, bytes(26)) + record(132),
        "xl/_rels/workbook.bin.rels": f'<Relationships><Relationship Id="rId1" Type="{kind}" Target="worksheets/sheet1.bin"/></Relationships>',
        "xl/styles.bin": record(615, ints(1)) + record(44, struct.pack("<H", 164), "0000") + record(616) + record(617, ints(4)) + styles + record(618),
        "xl/worksheets/sheet1.bin": record(129) + record(148, ints(0, 2, 0, 2)) + record(145) + rows + record(146) + record(130),
    }
    with zipfile.ZipFile("costs.xlsb", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def tell(path):
    def shown(value):
        return value.isoformat().removesuffix("T00:00:00") if isinstance(value, datetime) else getattr(value, "text", value)

    told, results = {}, openpyxl.load_workbook(path, data_only=True)
    for sheet in openpyxl.load_workbook(path):
        cells = [cell for row in sheet.iter_rows() for cell in row]
        filled = [cell for cell in cells if cell.value is not None]
        told[sheet.title] = {
            "values": {it.coordinate: shown(results[sheet.title][it.coordinate].value) for it in filled},
            "formulas": {it.coordinate: shown(it.value) for it in filled if it.data_type == "f"},
            "formats": {it.coordinate: it.number_format for it in filled},
            "coloured": [it.coordinate for it in cells if it.fill.fill_type],
            "bold": [it.coordinate for it in filled if it.font.b],
            "charts": len(sheet._charts),
            "ranges": [
                *filter(None, [sheet.auto_filter.ref]),
                *(f"{it.ref} {it.autoFilter.ref}" for it in sheet.tables.values() if it.autoFilter),
                *(str(it.sqref) for it in [*sheet.conditional_formatting, *sheet.data_validations.dataValidation]),
                *map(str, sheet.merged_cells.ranges),
            ],
        }
    with zipfile.ZipFile(path) as archive:
        return {"sheets": told, "parts": {name: archive.read(name).hex() for name in archive.namelist()}}


if sys.argv[1] == "make":
    rich(), awkward(), with_footers(), for_other_formats(), binary()
print(json.dumps([tell(path) for path in sys.argv[2:]], default=str))
