// The table of comparisons: its filters, its order and its pages.

const pageSize = 30;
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
  /** @param {Index} index @param {(row: Row) => void} open */
  constructor(index, open) {
    this.index = index;
    this.open = open;
    this.rows = index.rows.map((packed, rank) => unpackRow(index, packed, rank));
    /** The rows that pass the filters, on every page. */
    this.visible = this.rows;
    this.page = 0;
    this.order = { key: 'status', direction: 1 };
    this.selection = new RowSelection(index, this);
    this.offerFilters();
    byId('rows').classList.toggle('one-pair', index.pairs.length === 1);
    byId('filters').oninput = () => this.filter();
    byId('filters').onsubmit = (event) => event.preventDefault();
    // A form's controls change only after its reset event.
    byId('filters').onreset = () => setTimeout(() => this.filter());
    byId('page-previous').onclick = () => this.turn(-1);
    byId('page-next').onclick = () => this.turn(1);
    for (const button of this.sorters()) button.onclick = () => this.sortBy(button.dataset.sort ?? '');
    this.filter();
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
      return text !== null && (row.notable || !mainOnly) && status(row.status) && metric(row.metric) && pairs.has(row.pair)
        && words.every((word) => text.includes(word) || row.remark.toLowerCase().includes(word));
    });
    showChart(byId('intervals'), intervalChart(this.visible, this.open));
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
  }

  draw() {
    const [first, count] = [this.page * pageSize, this.visible.length];
    const rows = this.visible.slice(first, first + pageSize);
    byId('rows').querySelector('tbody')?.replaceChildren(...rows.flatMap((row) => this.lines(row)));
    const hidden = this.rows.length - count;
    byId('shown').textContent = (count > pageSize ? `${first + 1} to ${first + rows.length} of ` : '') + counted(count, 'row')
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
    const name = element('button', { type: 'button' }, shorten(workload.name, 160));
    name.onclick = () => this.open(row);
    const moved = row.status === 'regressed' || row.status === 'suspected' || row.status === 'improved';
    const line = element('tr', { class: 'row' },
      element('td', {}, tick),
      element('th', { scope: 'row' }, name),
      badge('td', row.status, lookOfRow(row)),
      element('td', {}, metricName(row.metric)),
      element('td', { class: 'pair' }, `${shorten(pair.baseline, 24)} → ${shorten(pair.candidate, 24)}`),
      element('td', { class: 'number' }, formatValue(row.before, row.unit)),
      element('td', { class: 'number', 'data-label': '→' }, formatValue(row.after, row.unit)),
      element('td', moved ? { 'data-tone': lookOfRow(row).tone } : {}, row.change),
      element('td', { 'data-tone': 'dim' }, row.interval),
      element('td', { 'data-tone': 'dim', ...(row.limit && { 'data-label': 'limit' }) }, row.limit || 'not gated'));
    return row.remark ? [line, element('tr', { class: 'remark hint' }, element('td', {}), element('td', { colspan: '9' }, row.remark))] : [line];
  }
}
