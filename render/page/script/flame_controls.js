// Choosing a flame graph, and how it is coloured and labelled.

/**
 * @typedef {object} FlameView
 * @property {string} title
 * @property {Profile} shown
 * @property {Profile} [other]
 * @property {boolean} [older] The side that is shown is the baseline.
 */

/** @type {Record<string, string>} */
const colourKeys = {
  change: '▲ red costs more on the candidate, ▼ blue costs less; the stronger the colour, the larger the difference.',
  owner: '◆ blue is your code and grey is Julia or a dependency; amber is the runtime, named in brackets.',
  file: 'Frames from the same file have the same colour.',
  self: 'The stronger the red, the more a frame costs apart from what it calls.',
};

class FlameControls {
  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    /** @type {Profile[]} */
    this.profiles = [];
    /** @type {FlameView[]} */
    this.views = [];
    /** @type {Pair | undefined} */
    this.pair = undefined;
    /** @type {FlameGraph | undefined} */
    this.graph = undefined;
    this.found = '';
    byId('flame-kind').onchange = () => this.offerViews();
    byId('flame-side').onchange = () => this.build();
    for (const id of ['flame-colour', 'flame-label', 'flame-search']) byId(id).oninput = () => this.restyle();
    /** @type {Record<string, (graph: FlameGraph) => void>} */
    const buttons = {
      in: (g) => g.zoom(2), out: (g) => g.zoom(0.5), left: (g) => g.pan(-0.4), right: (g) => g.pan(0.4),
      focus: (g) => g.focus(g.selected), fit: (g) => g.focus(g.tree.root),
    };
    for (const [name, act] of Object.entries(buttons)) byId(`flame-${name}`).onclick = () => this.graph && act(this.graph);
  }

  /** @param {Profile[]} profiles @param {boolean} memory Start with allocations. @param {Pair} [pair] Start with this comparison. */
  show(profiles, memory, pair) {
    [this.profiles, this.pair] = [profiles, pair];
    byId('no-flame').hidden = profiles.length > 0;
    byId('flame-view').hidden = profiles.length === 0;
    painters.delete(byId('flame'));
    if (profiles.length === 0) return;
    const kinds = distinct(profiles.map((p) => p.kind));
    offer('flame-kind', kinds.map((kind) => [kind, kind === 'cpu' ? 'CPU time' : kind === 'wall' ? 'wall time' : kind]));
    control('flame-kind').value = kinds.find((kind) => (kind === 'allocations') === memory) ?? kinds[0];
    this.offerViews();
  }

  offerViews() {
    const profiles = this.profiles.filter((p) => p.kind === control('flame-kind').value);
    const pairs = distinct([...this.pair ? [this.pair] : [], ...this.index.pairs]);
    /** @type {FlameView[]} */
    const views = pairs.flatMap((pair) => pair.sides.filter((side) => side.role === 'baseline').flatMap((side) => {
      const [before, after] = [side.label, pair.candidate].map((label) => profiles.find((p) => p.target === label));
      return before && after ? [
        { title: `difference: ${before.target} → ${after.target}`, shown: after, other: before },
        { title: `difference: ${before.target} → ${after.target}, at the baseline's widths`, shown: before, other: after, older: true },
      ] : [];
    }));
    views.push(...profiles.toReversed().map((shown) => ({ title: shown.target, shown })));
    this.views = views.filter((view, i) => views.findIndex(({ title }) => title === view.title) === i);
    offer('flame-side', this.views.map(({ title }) => [title, title]));
    this.build();
  }

  view() {
    return this.views.find(({ title }) => title === control('flame-side').value) ?? this.views[0];
  }

  build() {
    const { shown, other } = this.view();
    offer('flame-colour', [...other ? [['change', 'change']] : [], ['owner', 'whose code'], ['file', 'file'], ['self', 'own cost']]);
    if (other) control('flame-colour').value = 'change';
    const tree = new FlameTree(shown, other);
    const graph = new FlameGraph(tree, this.styleOf(tree), () => {
      const { start, span } = graph.view;
      const total = tree.root.value;
      byId('flame-status').textContent = (span < total ? `Showing ${formatShare(start / total)} to ${formatShare((start + span) / total)}. ` : '') + this.found;
    });
    this.graph = graph;
    keepPainted(byId('flame'), () => graph.draw());
  }

  restyle() {
    if (!this.graph) return;
    this.graph.style = this.styleOf(this.graph.tree);
    this.graph.draw();
  }

  /** @param {FlameTree} tree @returns {FlameStyle} */
  styleOf(tree) {
    const { shown, other, older } = this.view();
    const [mode, labels, text] = ['colour', 'label', 'search'].map((name) => control(`flame-${name}`).value);
    const total = tree.root.value;
    /** @param {number} value */
    const amount = (value) => formatValue(value, shown.kind === 'allocations' ? 'B' : 'ns');
    /** @param {FlameNode} node */
    const gain = (node) => (node.value - node.other) * (older ? -1 : 1);
    // Differences under 2% of the whole are within the noise of sampling.
    /** @param {FlameNode} node */
    const moved = (node) => Math.abs(gain(node)) > 0.02 * total;
    /** @type {Record<string, FlameStyle['fill']>} */
    const fills = {
      change: (node) => (moved(node) ? [gain(node) > 0 ? 'worse' : 'better', Math.abs(gain(node)) / Math.max(node.value, node.other)] : ['dim', 0.25]),
      owner: ({ frame }) => (frame.activity ? ['unsure', 0.8] : frame.own ? ['better', 0.5] : ['dim', 0.25]),
      file: ({ frame }) => {
        const hash = [...frame.file].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
        return [['better', 'good', 'unsure', 'other', 'worse'][hash % 5], 0.2 + (hash % 3) * 0.3];
      },
      self: (node) => (tree.selfOf(node) > 0.002 * total ? ['worse', Math.sqrt(tree.selfOf(node) / total)] : ['dim', 0.25]),
    };
    const found = text.trim() ? tree.search(text.trim()) : null;
    this.found = !found ? '' : found.weight > 0 ? `Matching frames hold ${amount(found.weight)}, ${formatShare(found.weight / total)} of the whole.` : 'No frame matches.';
    byId('flame-key').textContent = `${colourKeys[mode]} Widths are for one evaluation on ${shown.target}, from ${counted(shown.samples, 'sample')}. `
      + `Click to select, double-click to zoom, drag to pan.${tree.depth > deepestDrawn ? ` Frames deeper than ${deepestDrawn} are not drawn.` : ''}`;
    return {
      matches: found?.matches ?? null,
      fill: fills[mode],
      label: (node) => {
        const { frame } = node;
        const sign = mode === 'change' && moved(node) ? (gain(node) > 0 ? '▲ ' : '▼ ') : mode === 'owner' && frame.own ? '◆ ' : '';
        const detail = labels === 'place' ? placeOf(frame) : labels === 'value' ? amount(node.value) : '';
        return `${sign}${frame.activity ? `[${frame.activity}] ` : ''}${frame.function}  ${detail}`;
      },
      describe: (node) => {
        const [before, after] = older ? [node.value, node.other] : [node.other, node.value];
        const cost = other ? `${amount(before)} → ${amount(after)} (${after < before ? '−' : '+'}${amount(Math.abs(after - before))})` : amount(node.value);
        return `${shorten(node.frame.function, 200)}${node.frame.file ? ` at ${placeOf(node.frame)}` : ''}: ${cost}, `
          + `${formatShare(node.value / total)} of the whole, ${amount(tree.selfOf(node))} in itself`;
      },
    };
  }
}
