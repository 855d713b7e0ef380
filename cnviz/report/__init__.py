"""An evaluation as tables, JSON, charts and one document."""
