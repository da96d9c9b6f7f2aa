"""Daily bars and exchange calendars: from Yahoo, files and the store, and mended."""
