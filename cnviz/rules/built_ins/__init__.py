"""``{number}``, ``{digits}``, ``{money}``, ``{date}`` and ``{time}``: values that no list of phrases could hold."""

KINDS = "number", "digits", "money", "date", "time"
