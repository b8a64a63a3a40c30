"""Reads what lies on top of a page: marks on its text, and the fields of a form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

from agent.documents.formats.pdf.glyphs import Box

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13  # a text field's flag


@dataclass(frozen=True)
class Field:
    box: Box
    value: str | bool  # whether it is ticked, for a check box or a radio button
    description: str  # its tooltip


def annotations(page: pypdfium2.PdfPage, subtype: int) -> Iterator[raw.FPDF_ANNOTATION]:
    """Those that are shown. Each is valid only until the next is asked for."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
            if raw.FPDFAnnot_GetSubtype(annotation) == subtype and not is_hidden:
                yield annotation
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def marked_boxes(mark: raw.FPDF_ANNOTATION) -> list[Box]:
    """One for each line of text."""
    boxes, corners = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(mark)):
        raw.FPDFAnnot_GetAttachmentPoints(mark, index, corners)
        xs, ys = ([getattr(corners, axis + corner) for corner in "1234"] for axis in "xy")
        boxes.append(Box.of(min(xs), min(ys), max(xs), max(ys)))
    return boxes or [_box(mark)]


@contextmanager
def opened_form(document: pypdfium2.PdfDocument) -> Iterator[raw.FPDF_FORMHANDLE]:
    """`init_forms` would skip pages that were copied out of a form, whose file lists no fields."""
    settings = raw.FPDF_FORMFILLINFO(version=2)
    form = raw.FPDFDOC_InitFormFillEnvironment(document, settings)
    try:
        yield form
    finally:
        raw.FPDFDOC_ExitFormFillEnvironment(form)


def read_fields(page: pypdfium2.PdfPage, form: raw.FPDF_FORMHANDLE) -> list[Field]:
    raw.FORM_OnAfterLoadPage(page, form)
    try:
        return [
            Field(_box(widget), value, _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget))
            for widget in annotations(page, raw.FPDF_ANNOT_WIDGET)
            if (value := _value(form, widget)) is not None
        ]
    finally:
        raw.FORM_OnBeforeClosePage(page, form)


def _value(form: raw.FPDF_FORMHANDLE, widget: raw.FPDF_ANNOTATION) -> str | bool | None:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _TICKED:
        return bool(raw.FPDFAnnot_IsChecked(form, widget))
    if kind not in (*_CHOSEN, raw.FPDF_FORMFIELD_TEXTFIELD):
        return None
    if raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return None
    chosen = [  # a choice's value may be a code, such as "y9" for "Year 9"
        _string(raw.FPDFAnnot_GetOptionLabel, form, widget, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, widget) if kind in _CHOSEN else 0)
        if raw.FPDFAnnot_IsOptionSelected(form, widget, index)
    ]
    return ", ".join(chosen) or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _box(annotation: raw.FPDF_ANNOTATION) -> Box:
    raw.FPDFAnnot_GetRect(annotation, rect := raw.FS_RECTF())
    return Box.of(rect.left, rect.bottom, rect.right, rect.top)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, cast(buffer, POINTER(c_ushort)), len(buffer))
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
