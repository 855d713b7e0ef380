"""Cells that stand for something other than their text."""

UNKNOWN = "(not given)"
"""It counts as if its row had no such column."""
NOTHING = "(nothing)"
"""It is empty on purpose, so unlike a blank it replaces what an earlier table said."""
UNCALCULATED, NOT_TEXT = "#FORMULA!", "#NOT_TEXT!"
_ERRORS = "#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"
UNREADABLE = {
    UNCALCULATED: "is a formula with no saved result; open the workbook in a spreadsheet and save it again",
    NOT_TEXT: "is not plain text: it holds an object, nested lists or a control character",
    **{error: f"shows the error {error}; correct it, or write {UNKNOWN}" for error in _ERRORS},
}
"""With what is wrong. They matter only in a column that is used."""
