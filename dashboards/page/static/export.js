// The Export menu. The file is fetched rather than linked to, because a link cannot carry the token.

import { download } from "./api.js";
import { h } from "./dom.js";

const FORMATS = { html: "Report with charts", xlsx: "Workbook with posts", csv: "Posts" };

export function exportMenu() {
  return h("details.menu", null, h("summary", null, "Export"),
    h(".card", null, Object.entries(FORMATS).map(([format, name]) =>
      h("button.quiet", { type: "button", "data-export": format }, name, h("span.meta", null, `.${format}`)))));
}

export async function saveExport(format, query) {
  const url = URL.createObjectURL(await download("export", { ...query, format }));
  h("a", { href: url, download: `brand-report.${format}` }).click();
  URL.revokeObjectURL(url);
}
