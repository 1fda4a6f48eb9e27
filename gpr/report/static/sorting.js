/* Sorting and filtering the table of defects, which is cut into several so that a long one lays out quickly. */

const BATCH = 100, GRADE_COLUMN = 5;

/** `keys` has, for each defect in the order of the page, what each of its columns sorts by. */
export function defectTable(section, keys) {
  const tables = [...section.querySelectorAll("table")], filters = [...section.querySelectorAll("select")];
  const rows = [...section.querySelectorAll("tbody")].map((body, index) => ({ body, keys: keys[index] }));
  const notice = section.querySelector("#filtered");
  const textOf = (row, column) => row.body.rows[0].cells[column].textContent;
  let sorted = 0, way = 1;

  function compare(column, way) {
    return ({ keys: a }, { keys: b }) =>
      (a[column] === null) - (b[column] === null) || way * ((a[column] > b[column]) - (a[column] < b[column])) || a[0] - b[0];
  }

  function arrange() {
    const fits = (row) => filters.every(({ value, dataset }) => !value || textOf(row, dataset.column) === value);
    const shown = rows.filter(fits).sort(compare(sorted, way));
    tables.forEach((table, index) => {
      table.replaceChildren(table.tHead, ...shown.slice(index * BATCH, (index + 1) * BATCH).map((row) => row.body));
      table.parentElement.hidden = index > 0 && !table.tBodies.length;
      [...table.tHead.rows[0].cells].forEach((cell, column) => {
        cell.setAttribute("aria-sort", column !== sorted ? "none" : way > 0 ? "ascending" : "descending");
      });
    });
    notice.hidden = shown.length === rows.length; // it is printed too, so that no printout passes for the whole
    notice.textContent = notice.dataset.text.replace("{shown}", shown.length);
  }

  for (const filter of filters) {
    const { column } = filter.dataset, texts = [...rows].sort(compare(column, 1)).map((row) => textOf(row, column));
    filter.append(...[...new Set(texts)].map((text) => new Option(text, text)));
    filter.onchange = arrange;
  }
  section.addEventListener("click", ({ target }) => {
    if (!target.matches("th button")) return;
    const column = +target.dataset.column;
    way = column === sorted ? -way : column === GRADE_COLUMN ? -1 : 1; // the worst grade comes first
    sorted = column;
    arrange();
  });

  return {
    reveal(number) {
      const { body } = rows.find((row) => row.keys[0] === number);
      if (!body.isConnected) {
        for (const filter of filters) filter.value = "";
        arrange();
      }
      for (const row of rows) row.body.classList.toggle("revealed", row.body === body);
      body.scrollIntoView({ block: "center" });
    },
  };
}
