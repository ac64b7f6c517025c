// The dashboard's data, as dashboard.go writes it.

/**
 * @typedef {object} Commit
 * @property {string} commit
 * @property {string} [subject]
 * @property {string} [author]
 * @property {number} [pull]
 * @property {string} [release]
 * @property {string} [skipped]
 * @property {string} [note]
 *
 * @typedef {{Size: string, Interval: string, Values: string, Culprit: string}} Words
 *
 * @typedef {object} Trend One metric of one workload, and its change from the first commit to the last.
 * @property {string} workload
 * @property {string} workload_id
 * @property {string} metric
 * @property {Words} words
 * @property {string} status
 * @property {string} line Its course, in block characters.
 *
 * @typedef {object} Finding A step, or creep.
 * @property {number} trend
 * @property {number} at
 * @property {number} since
 * @property {number} span
 * @property {string} status
 * @property {boolean} creep
 * @property {Words} words
 *
 * @typedef {object} Overview
 * @property {string} source The repository's web address, or empty.
 * @property {number} chunk The number of trends whose points share a block.
 * @property {Commit[]} commits
 * @property {Trend[]} trends
 * @property {Finding[]} steps
 *
 * @typedef {[at: number, ratio: number, margin: number]} Level
 */

/** @param {Overview} overview @param {number} trend @returns {Promise<Level[]>} */
async function levelsOf({ chunk }, trend) {
  return (await unpack(`points-${Math.floor(trend / chunk)}`))[trend % chunk] ?? [];
}

/** @param {Commit} commit */
function isHash({ commit }) {
  return /^[0-9a-f]{40,64}$/.test(commit);
}

/** @param {Commit} commit */
function shortName(commit) {
  return commit.release ?? (isHash(commit) ? commit.commit.slice(0, 7) : commit.commit);
}
