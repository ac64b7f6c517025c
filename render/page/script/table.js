// The table of comparisons: its filters, its order and its pages.

const pageSize = 30;
const filters = ['search', ...['status', 'metric', 'target', 'package', 'collector', 'workload'].map((name) => `filter-${name}`)];
const collator = new Intl.Collator('en', { numeric: true });

/** @type {Record<string, (a: Row, b: Row) => number>} */
const orders = {
  workload: (a, b) => collator.compare(a.workload.name, b.workload.name),
  status: (a, b) => a.rank - b.rank,
  metric: (a, b) => collator.compare(a.metric, b.metric),
  pair: (a, b) => collator.compare(a.pair.baseline, b.pair.baseline) || collator.compare(a.pair.candidate, b.pair.candidate),
  before: (a, b) => collator.compare(a.unit, b.unit) || (a.before ?? -1) - (b.before ?? -1),
  after: (a, b) => collator.compare(a.unit, b.unit) || (a.after ?? -1) - (b.after ?? -1),
  change: (a, b) => a.harm - b.harm,
};

class ComparisonTable {
  /** @param {Index} index @param {Row[]} rows */
  constructor(index, rows) {
    this.index = index;
    this.rows = rows;
    /** The rows that pass the filters, on every page. */
    this.visible = this.rows;
    this.page = 0;
    this.order = { key: 'status', direction: 1 };
    this.selection = new RowSelection(index, this);
    this.offerFilters();
    byId('rows').classList.toggle('one-pair', index.pairs.length === 1);
    /** @param {() => void} change */
    const choose = (change) => () => {
      change();
      announceChoice('changes');
    };
    byId('filters').oninput = choose(() => this.filter());
    byId('filters').onsubmit = (event) => event.preventDefault();
    // A form's controls change only after its reset event.
    byId('filters').onreset = () => setTimeout(choose(() => this.filter()));
    byId('page-previous').onclick = choose(() => this.turn(-1));
    byId('page-next').onclick = choose(() => this.turn(1));
    for (const button of this.sorters()) button.onclick = choose(() => this.sortBy(button.dataset.sort ?? ''));
    this.defaults = this.state();
    this.filter();
  }

  /** @returns {Record<string, string>} */
  state() {
    const { key, direction } = this.order;
    return { ...valuesOf(filters), sort: key, direction: String(direction), page: String(this.page + 1) };
  }

  /** What differs from the page as it opens. */
  choices() {
    return Object.fromEntries(Object.entries(this.state()).filter(([name, value]) => value !== this.defaults[name]));
  }

  /** @param {URLSearchParams} choices */
  restore(choices) {
    /** @param {string} name */
    const chosen = (name) => choices.get(name) ?? this.defaults[name];
    // Rows that stay as they are keep the focus.
    if (Object.entries(this.state()).every(([name, value]) => value === chosen(name))) return;
    for (const id of filters) {
      control(id).value = this.defaults[id];
      setControl(id, choices.get(id));
    }
    this.order = { key: Object.hasOwn(orders, chosen('sort')) ? chosen('sort') : 'status', direction: chosen('direction') === '-1' ? -1 : 1 };
    this.filter();
    this.page = Math.max(0, Math.min(parseInt(chosen('page')) || 1, Math.ceil(this.visible.length / pageSize)) - 1);
    this.draw();
  }

  sorters() {
    return [...byId('rows').querySelectorAll('button')].filter((button) => button.dataset.sort);
  }

  offerFilters() {
    const { rows, index } = this;
    /** A value starts with "=", which tells it from "all". @param {string[]} values @param {(value: string) => string} [name] */
    const choices = (values, name = String) => [['', 'all'], ...distinct(values).map((value) => [`=${value}`, name(value)])];
    offer('filter-status', choices(rows.map((row) => row.status)));
    offer('filter-metric', [['main', 'main'], ...choices(rows.map((row) => row.metric), metricName)]);
    offer('filter-target', choices([...index.targets, ...index.pairs.map((pair) => pair.baseline)]));
    offer('filter-package', choices(index.workloads.map((w) => w.package)));
    offer('filter-collector', choices(index.workloads.map((w) => w.collector)));
    offer('filter-workload', [['', 'all'], ...index.workloads.map((w) => [`=${w.id}`, w.name])]);
    control('filter-metric').value = 'main';
  }

  filter() {
    /** @param {string} name @returns {(value: string) => boolean} */
    const chosen = (name) => {
      const choice = control(`filter-${name}`).value;
      const wanted = choice.slice(1);
      return choice.startsWith('=') ? (value) => value === wanted : () => true;
    };
    const [status, metric, target, pkg, collector, workload] = ['status', 'metric', 'target', 'package', 'collector', 'workload'].map(chosen);
    const mainOnly = control('filter-metric').value === 'main';
    const words = control('search').value.toLowerCase().split(/\s+/).filter(Boolean);
    const pairs = new Set(this.index.pairs.filter((pair) => target(pair.baseline) || pair.sides.some((side) => target(side.label))));
    const texts = this.index.workloads.map((w) =>
      (pkg(w.package) && collector(w.collector) && workload(w.id) ? [w.name, ...w.tags ?? []].join(' ').toLowerCase() : null));
    this.visible = this.rows.filter((row) => {
      const text = texts[row.owner];
      if (text === null || !status(row.status) || !metric(row.metric) || !pairs.has(row.pair)) return false;
      // A metric that is asked for by name is shown even where it did not move.
      if (mainOnly && !row.notable && !words.includes(row.metric)) return false;
      return words.every((word) => `${text} ${row.status} ${row.metric} ${row.remark}`.toLowerCase().includes(word));
    });
    this.sort();
  }

  /** @param {string} key */
  sortBy(key) {
    const largestFirst = ['before', 'after', 'change'].includes(key);
    this.order = { key, direction: key === this.order.key ? -this.order.direction : largestFirst ? -1 : 1 };
    this.sort();
  }

  sort() {
    const { key, direction } = this.order;
    this.visible.sort((a, b) => direction * orders[key](a, b) || a.rank - b.rank);
    for (const button of this.sorters()) {
      button.parentElement?.setAttribute('aria-sort', button.dataset.sort !== key ? 'none' : direction > 0 ? 'ascending' : 'descending');
    }
    this.page = 0;
    this.draw();
  }

  /** @param {number} pages */
  turn(pages) {
    this.page += pages;
    this.draw();
    byId('rows').focus({ preventScroll: true });
    byId('rows').scrollIntoView();
  }

  draw() {
    const [first, count] = [this.page * pageSize, this.visible.length];
    const rows = this.visible.slice(first, first + pageSize);
    byId('rows').querySelector('tbody')?.replaceChildren(...rows.flatMap((row) => this.lines(row)));
    const hidden = this.rows.length - count;
    byId('shown').textContent = count === 0 ? 'No row matches the filters.'
      : (count > pageSize ? `${first + 1} to ${first + rows.length} of ` : '') + counted(count, 'row')
      + (hidden > 0 ? `; the filters hide ${wholeNumber.format(hidden)}.` : '.');
    for (const [id, atEnd] of Object.entries({ 'page-previous': first === 0, 'page-next': first + pageSize >= count })) {
      Object.assign(control(id), { disabled: atEnd, hidden: count <= pageSize });
    }
    this.selection.draw();
  }

  /** @param {Row} row */
  lines(row) {
    const { workload, pair } = row;
    const tick = /** @type {HTMLInputElement} */ (element('input', { type: 'checkbox', 'aria-label': `Select ${workload.name}, ${metricName(row.metric)}, against ${pair.baseline}` }));
    tick.checked = this.selection.rows.has(row);
    tick.onchange = () => this.selection.set(row, tick.checked);
    const href = linkTo(row);
    const plot = element('a', { href, tabindex: '-1', 'aria-hidden': 'true' });
    // perfgate drew this from the row's numbers, and it holds none of the report's text.
    plot.innerHTML = `<svg>${this.index.marks[row.mark]}</svg>`;
    const line = element('tr', { class: 'row' },
      element('td', {}, tick),
      element('th', { scope: 'row' }, element('a', { href }, shorten(workload.name, 160))),
      badge('td', row.status, lookOfRow(row)),
      element('td', {}, metricName(row.metric)),
      element('td', { class: 'pair' }, `${shorten(pair.baseline, 24)} → ${shorten(pair.candidate, 24)}`),
      element('td', { class: 'number' }, formatValue(row.before, row.unit)),
      element('td', { class: 'number', 'data-label': '→' }, formatValue(row.after, row.unit)),
      element('td', { class: 'change' }, changeOf(row), ' ', element('small', { 'data-tone': 'dim' }, row.interval)),
      element('td', { 'data-tone': 'dim', ...(row.limit && { 'data-label': 'limit' }) }, row.limit || 'not gated'),
      element('td', { class: 'plot' }, plot));
    return row.remark ? [line, element('tr', { class: 'remark hint' }, element('td', {}), element('td', { colspan: '9' }, row.remark))] : [line];
  }
}

/** The link that opens a row's workload, as report.html also writes it. @param {Row} row */
function linkTo({ workload, metric, pair }) {
  return `#detail?${new URLSearchParams({ workload: workload.id, metric, baseline: pair.baseline, candidate: pair.candidate })}`;
}

/** @param {Row} row */
function changeOf(row) {
  const moved = ['regressed', 'suspected', 'improved'].includes(row.status);
  return element('span', moved ? { 'data-tone': lookOfRow(row).tone } : {}, row.change);
}
