"""Page templates, styles and wording."""
