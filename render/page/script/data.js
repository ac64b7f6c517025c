// The page's data, as data.go writes it.

/**
 * @typedef {object} Side A target on one side of a comparison.
 * @property {'baseline' | 'reference' | 'candidate'} role
 * @property {string} label
 * @property {string} revision The name that still means it after branches move.
 * @property {string} option Its option on a command line, already quoted.
 *
 * @typedef {object} Pair
 * @property {string} baseline
 * @property {string} candidate
 * @property {string} aggregate The option that makes a group of the baselines, or empty.
 * @property {Side[]} sides
 * @property {Side[]} gated For a pair that is only shown, the baselines that gate its candidate.
 *
 * @typedef {{target: string, memory: boolean, function: string, file: string, line: number}} Culprit
 *
 * @typedef {object} Workload
 * @property {string} id
 * @property {string} name
 * @property {string} package
 * @property {string} collector
 * @property {string[]} [tags]
 * @property {string} [place]
 * @property {string[]} [notes]
 * @property {string} option
 * @property {Record<string, string>} verdicts
 * @property {Culprit[]} [culprits] The functions that are blamed, the costliest first.
 *
 * @typedef {number | null} Maybe
 * @typedef {[number, number, string, string, string, Maybe, Maybe, number,
 *   string, string, string, string, boolean, number]} PackedRow
 * @typedef {ReturnType<typeof unpackRow>} Row
 * @typedef {{workload: number, target: string, kind: string, samples: number}} ProfileEntry
 *
 * @typedef {object} Index
 * @property {string} command The start of a command that repeats the run.
 * @property {number} chunk The number of workloads in a block of evidence.
 * @property {string[]} targets Labels, oldest first.
 * @property {Pair[]} pairs
 * @property {Workload[]} workloads
 * @property {PackedRow[]} rows The most important first.
 * @property {string[]} marks The pictures of the rows' intervals, in SVG.
 * @property {ProfileEntry[]} profiles
 *
 * @typedef {object} Measurements One metric of one workload.
 * @property {string} metric
 * @property {string} unit
 * @property {Maybe[]} series By target, on one scale.
 * @property {number[][][]} rounds By round, target and worker.
 *
 * @typedef {{metrics: Measurements[], shared: boolean[]}} Evidence
 * @typedef {{function: string, file: string, line: number, own?: boolean, activity?: string}} Frame
 * @typedef {{frames: number[], value: number, count?: number}} Stack Frames are root first.
 * @typedef {ProfileEntry & {frames: Frame[], stacks: Stack[]}} Profile
 */

/** @type {Map<string, Promise<any>>} */
const unpacked = new Map();

/** @param {string} id @returns {Promise<any>} The block's JSON, or null if there is no such block. */
function unpack(id) {
  if (!unpacked.has(id)) {
    const text = document.getElementById(`data-${id}`)?.dataset.gzip;
    if (!text) return Promise.resolve(null);
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    unpacked.set(id, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json());
  }
  return /** @type {Promise<any>} */ (unpacked.get(id));
}

/** @param {Index} index @param {PackedRow} packed @param {number} rank */
function unpackRow(index, packed, rank) {
  return {
    rank, owner: packed[0], workload: index.workloads[packed[0]], pair: index.pairs[packed[1]],
    metric: packed[2], status: packed[3], unit: packed[4], before: packed[5], after: packed[6],
    /** Positive when the candidate is worse. */
    harm: packed[7],
    change: packed[8], interval: packed[9],
    /** Empty for a row that is not gated. */
    limit: packed[10],
    remark: packed[11], notable: packed[12], mark: packed[13],
  };
}

/** @param {Index} index @param {number} workload @returns {Promise<Evidence>} */
async function loadEvidence(index, workload) {
  const chunk = await unpack(`evidence-${Math.floor(workload / index.chunk)}`);
  return chunk?.[workload % index.chunk] ?? { metrics: [], shared: [] };
}

/** @param {Index} index @param {number} workload @returns {Promise<Profile[]>} Those that have stacks, oldest target first. */
async function loadProfiles(index, workload) {
  /** @type {Profile[]} */
  const profiles = await Promise.all(index.profiles.flatMap((entry, i) =>
    entry.workload === workload ? [unpack(`profile-${i}`).then((body) => ({ ...entry, ...body }))] : []));
  return profiles.filter((p) => p.stacks.length > 0).sort((a, b) => index.targets.indexOf(a.target) - index.targets.indexOf(b.target));
}
