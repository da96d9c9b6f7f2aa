"""The words around an exhibit. Its key selects them, and a plug-in's may have none."""

from dataclasses import dataclass

from markupsafe import Markup

from report.document.blocks import Paragraph, note
from report.document.wording import Wording
from report.results.exhibits import Exhibit


@dataclass(frozen=True)
class Captions:
    t: Wording
    exhibit: Exhibit
    panel: str = ""

    def __getitem__(self, part: str) -> Markup:
        """The panel's own wording if it has any, or else the exhibit's, or else nothing."""
        stem = f"exhibit.{self.exhibit.key}"
        keys = [f"{stem}.{self.panel}.{part}", f"{stem}.{part}"]
        return self.t.first(keys, **self.exhibit.facts | {"item": self.exhibit})

    @property
    def title(self) -> Markup:
        codes = self.t.label("exhibit", self.exhibit.key), self.t.label("series", self.panel)
        return self["title"] or Markup(": ").join(filter(None, codes))

    def note(self, left_out: int = 0) -> tuple[Paragraph, ...]:
        return note(self["note"], self.t("page.not_shown", count=left_out) if left_out else "")
