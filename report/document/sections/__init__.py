"""The sections after page one. Each is a function from a `Context` to blocks."""
