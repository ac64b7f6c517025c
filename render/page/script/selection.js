// From ticked rows back to a run: a command, or a file for `--selection`.

class RowSelection {
  /** @param {Index} index @param {ComparisonTable} table */
  constructor(index, table) {
    this.index = index;
    this.table = table;
    /** Filters never change this. @type {Set<Row>} */
    this.rows = new Set();
    /** @param {string} id @param {() => void} change */
    const bind = (id, change) => {
      byId(id).onclick = () => {
        change();
        table.draw();
      };
    };
    bind('select-visible', () => table.visible.forEach((row) => this.rows.add(row)));
    bind('clear-visible', () => table.visible.forEach((row) => this.rows.delete(row)));
    bind('clear-all', () => this.rows.clear());
    byId('copy').onclick = () => this.copy();
    byId('save').onclick = () => this.save();
  }

  /** @param {Row} row @param {boolean} ticked */
  set(row, ticked) {
    if (ticked) this.rows.add(row);
    else this.rows.delete(row);
    this.draw();
  }

  chosen() {
    const rows = [...this.rows].sort((a, b) => a.rank - b.rank);
    const pairs = distinct(rows.map((row) => row.pair));
    const sides = pairs.flatMap((pair) => [...pair.sides, ...pair.gated])
      .sort((a, b) => this.index.targets.indexOf(a.label) - this.index.targets.indexOf(b.label));
    const baselines = sides.filter((side) => side.role === 'baseline');
    // A command line has room for one group of baselines.
    const group = pairs.every((pair) => pair.baseline === pairs[0].baseline) && pairs[0]?.aggregate;
    return {
      command: this.index.command + (group ? ` ${group}` : ''),
      workloads: distinct(rows.map((row) => row.workload)),
      baselines,
      references: sides.filter((side) => side.role === 'reference' && !baselines.some(({ label }) => label === side.label)),
      candidates: sides.filter((side) => side.role === 'candidate'),
    };
  }

  draw() {
    const { command, workloads, baselines, references, candidates } = this.chosen();
    const hidden = this.rows.size - this.table.visible.filter((row) => this.rows.has(row)).length;
    byId('selected').textContent = this.rows.size === 0 ? 'Tick rows to get the command that measures them again.'
      : `${counted(this.rows.size, 'row')} of ${counted(workloads.length, 'workload')} selected${hidden > 0 ? `, ${wholeNumber.format(hidden)} hidden by the filters` : ''}.`;
    byId('repeat').hidden = this.rows.size === 0;
    byId('command').textContent = [command, ...distinct([...baselines, ...references, ...candidates, ...workloads].map((item) => item.option))].join(' ');
    byId('copy').textContent = 'Copy command';
    // `--only` goes by name, and a name also selects the group under it.
    const [ticked, names] = [new Set(workloads), new Set(workloads.map((w) => w.name))];
    const extra = this.index.workloads.filter((w) => !ticked.has(w) && w.name.split('/').some((_, i, keys) => names.has(keys.slice(0, i + 1).join('/'))));
    byId('repeat-hint').textContent = `${extra.length > 0 ? `These names also match ${counted(extra.length, 'other workload')}; the file is exact. ` : ''
    }Run it at the root of the repository. Use the file with: ${command} --selection perfgate-selection.json`;
  }

  async copy() {
    try {
      await navigator.clipboard.writeText(byId('command').textContent ?? '');
      byId('copy').textContent = 'Copied';
    } catch {
      getSelection()?.selectAllChildren(byId('command'));
      byId('copy').textContent = 'Selected: press Ctrl+C';
    }
  }

  save() {
    const { workloads, baselines, references, candidates } = this.chosen();
    const text = JSON.stringify({
      schema_version: 'perfgate-selection/1',
      workloads: workloads.map((w) => w.id),
      baselines: distinct(baselines.map((side) => side.revision)),
      ...(references.length > 0 && { references: distinct(references.map((side) => side.revision)) }),
      candidates: distinct(candidates.map((side) => side.revision)),
    }, null, 2);
    const href = URL.createObjectURL(new Blob([text, '\n'], { type: 'application/json' }));
    element('a', { href, download: 'perfgate-selection.json' }).click();
  }
}
