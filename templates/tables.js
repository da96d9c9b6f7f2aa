// Sorting, filtering and CSV download for each table.sortable. The page reads well without this.
"use strict";
{
  const words = {{ {"filter": t("page.filter"), "download": t("page.download")} | tojson }};
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // A cell of the first column or of class "text" is text; any other may be a formatted number.
  const valueOf = (cell) => {
    const text = cell.textContent.trim();
    if (cell.cellIndex === 0 || cell.matches(".text")) return text;
    const plain = text
      .replace(/×10(.+)/, (_, power) => "e" + power.normalize("NFKC"))
      .replaceAll("−", "-")
      .replace(/[,%<>●○\s]/g, "");
    return plain === "" || plain === "–" ? null : Number.isNaN(+plain) ? text : +plain;
  };

  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const sort = (table, header) => {
    const body = table.tBodies[0];
    const rows = [...body.rows].map((row) => [valueOf(row.cells[header.cellIndex]), row]);
    const order = header.ariaSort;
    const rising = order ? order === "descending" : rows.some(([value]) => typeof value === "string");
    rows.sort(([a], [b]) => {
      if (a === null || b === null) return (a === null) - (b === null);
      const gap = typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
      return rising ? gap : -gap;
    });
    for (const other of header.parentNode.cells) other.ariaSort = null;
    header.ariaSort = rising ? "ascending" : "descending";
    body.replaceChildren(...rows.map(([, row]) => row));
  };

  // A leading apostrophe keeps a spreadsheet from running a name as a formula.
  const field = (cell) => {
    const text = cell.textContent.trim();
    const value = cell.tagName === "TH" || /[%<>●○]/.test(text) ? text : valueOf(cell);
    if (typeof value !== "string") return value ?? "";
    return `"${value.replace(/^(?=[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"`;
  };
  const download = (table) => {
    const lines = [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].map(field));
    const file = new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" });
    element("a", { href: URL.createObjectURL(file), download: `${table.dataset.name ?? "table"}.csv` }).click();
  };

  for (const table of document.querySelectorAll("table.sortable")) {
    for (const header of table.tHead.rows[0].cells) {
      const button = element("button", { onclick: () => sort(table, header) });
      button.append(...header.childNodes);
      header.append(button);
    }
    const filter = element("input", { type: "search", placeholder: words.filter, ariaLabel: words.filter });
    filter.oninput = () => {
      const wanted = filter.value.toLowerCase();
      for (const row of table.tBodies[0].rows) {
        row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
      }
    };
    const tools = element("div", { className: "tools" });
    tools.append(filter, element("button", { textContent: words.download, onclick: () => download(table) }));
    (table.closest(".scroll") ?? table).before(tools);
  }
}
