// Stacks as a tree. A node's children are found only when it is wide enough to
// be drawn, so the cost follows what is on screen and not the profile's size.

/**
 * @typedef {object} Path A stack, with its weight on each side of a comparison.
 * @property {number[]} frames
 * @property {number[]} names Maps its profile's frames to the tree's.
 * @property {number} value Its weight on the side that sets the widths.
 * @property {number} other Its weight on the other side.
 *
 * @typedef {object} FlameNode
 * @property {Frame} frame
 * @property {number} name Its frame's index in the tree, or -1 for the root.
 * @property {FlameNode | null} parent
 * @property {number} depth
 * @property {number} start
 * @property {number} value
 * @property {number} other
 * @property {Path[]} paths
 * @property {FlameNode[]} [children]
 */

class FlameTree {
  /** @param {Profile} shown @param {Profile | undefined} other The side to compare with. @param {Culprit[]} culprits */
  constructor(shown, other, culprits) {
    /** @type {Frame[]} */
    this.frames = [];
    /** By frame: what a search looks through, which holds every line that the frame stands for. @type {string[]} */
    this.texts = [];
    /** By frame: its place among the culprits, or -1. @type {number[]} */
    this.blame = [];
    /** @type {Map<string, number>} */
    const known = new Map();
    /** Lines move between revisions, so a comparison goes by function and file. @param {Profile} profile */
    const namesOf = (profile) => profile.frames.map((frame) => {
      const key = JSON.stringify([frame.function, frame.file, other ? 0 : frame.line]);
      const name = known.get(key) ?? this.frames.push(other ? { ...frame, line: 0 } : frame) - 1;
      known.set(key, name);
      // A closure has a name of its own, and is known by the blamed line.
      const rank = culprits.findIndex((c) => c.file === frame.file
        && (c.function === frame.function || (c.target === profile.target && c.line === frame.line && frame.function.startsWith('#'))));
      this.blame[name] = Math.max(this.blame[name] ?? -1, rank);
      const places = [frame, ...rank < 0 ? [] : [culprits[rank]]].map(placeOf).join(' ');
      this.texts[name] = `${this.texts[name] ?? `${frame.function} ${frame.activity ?? ''}`} ${places}`.toLowerCase();
      return name;
    });
    const [names, otherNames] = [namesOf(shown), other ? namesOf(other) : []];
    /** @type {Path[]} */
    const paths = [
      ...shown.stacks.map(({ frames, value }) => ({ frames, names, value, other: 0 })),
      ...(other?.stacks ?? []).map(({ frames, value }) => ({ frames, names: otherNames, value: 0, other: value })),
    ];
    this.depth = shown.stacks.reduce((deepest, stack) => Math.max(deepest, stack.frames.length), 0);
    /** @type {FlameNode} */
    this.root = {
      frame: { function: 'all', file: '', line: 0 }, name: -1, parent: null, depth: 0, start: 0, paths,
      value: paths.reduce((sum, path) => sum + path.value, 0), other: paths.reduce((sum, path) => sum + path.other, 0),
    };
  }

  /** The heaviest first. @param {FlameNode} node */
  childrenOf(node) {
    if (node.children) return node.children;
    /** @type {Map<number, FlameNode>} */
    const found = new Map();
    for (const path of node.paths) {
      if (path.frames.length <= node.depth) continue;
      const name = path.names[path.frames[node.depth]];
      let child = found.get(name);
      if (!child) {
        child = { frame: this.frames[name], name, parent: node, depth: node.depth + 1, start: 0, value: 0, other: 0, paths: [] };
        found.set(name, child);
      }
      child.value += path.value;
      child.other += path.other;
      child.paths.push(path);
    }
    node.children = [...found.values()].filter((child) => child.value > 0).sort((a, b) => b.value - a.value);
    let { start } = node;
    for (const child of node.children) {
      child.start = start;
      start += child.value;
    }
    return node.children;
  }

  /** The node of the first culprit on its heaviest stack, if it has one. */
  firstBlamed() {
    /** @param {Path} path */
    const depthIn = ({ frames, names }) => frames.findIndex((i) => this.blame[names[i]] === 0) + 1;
    const [path] = this.root.paths.filter((p) => p.value > 0 && depthIn(p) > 0).sort((a, b) => b.value - a.value);
    /** @type {FlameNode | undefined} */
    let node = path && this.root;
    for (const frame of path?.frames.slice(0, depthIn(path)) ?? []) {
      node = node && this.childrenOf(node).find((child) => child.name === path.names[frame]);
    }
    return node;
  }

  /** The weight of a node that none of its callees accounts for. @param {FlameNode} node */
  selfOf(node) {
    return Math.max(0, this.childrenOf(node).reduce((rest, child) => rest - child.value, node.value));
  }

  /** The frames that hold some text, and the weight of the stacks through them. @param {string} text */
  search(text) {
    const matches = this.texts.map((own) => own.includes(text.toLowerCase()));
    const weight = this.root.paths.reduce((sum, { frames, names, value }) => sum + (frames.some((i) => matches[names[i]]) ? value : 0), 0);
    return { matches, weight };
  }
}
