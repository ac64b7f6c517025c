name: perfgate
description: Tell whether a change made a Julia package slower, and where the time went.
branding:
  icon: activity
  color: purple

inputs:
  mode:
    description: "What to do: measure, merge the shards of a run, publish a fork's report from a workflow_run job, or add a push's report to the history."
    default: measure
  shards:
    description: With mode merge, the folder into which the shards' artifacts were downloaded.
    default: perfgate-shards
  token:
    description: The token for fetching commits, reading labels and commenting. The measuring step does not get it.
    default: ${{ github.token }}
  advisor-key:
    description: The key that advisor-config asks for. Only the publishing step gets it.
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  comment-author:
    description: The login of the comment's author, when the token is an app's or another job's token comments.
  artifact:
    description: Whether to upload the report folder.
    default: "true"
  cache:
    description: Whether to cache the Julia depot and the prepared targets, on GitHub's own runners.
    default: "true"
  julia-version:
    description: "A version of Julia to install. Without it: the Julia on PATH, or 1.13 if there is none or only the runner image's newer one."
  binary:
    description: "A perfgate executable of this Action's version. Without it: the release's, or else a cached one, or else one built from the Action's source."

  # These are the flags of perfgate run. A default here would outrank perfgate.toml.
  # A list has one entry a line.
  repo:
    description: "The package's folder, which may be below the Git root."
  julia:
    description: "The Julia executable. Default: julia."
  out:
    description: "The folder for the report. Default: perfgate-report."
  baseline:
    description: "A revision to compare against. Without one: the merge-base with the default branch."
  candidate:
    description: "A revision to judge. Without one: the working tree."
  reference:
    description: "A baseline that is shown and not gated."
  aggregate:
    description: "Treat all baselines as one group, combined by median, mean, minimum or maximum."
  profile:
    description: "Also measure past releases: quick, ci, historical or release."
  baseline-julia:
    description: "The Julia executable for the baselines, to compare versions of Julia."
  ignore:
    description: "Paths whose change alone needs no measuring. Default: **/*.md, docs/**."
  derive:
    description: "Run the tests and measure their calls: of the edited code that no workload reaches (gaps), of all code, or off. Default: gaps."
  only:
    description: "Measure only the workloads whose name matches."
  selection:
    description: "A selection of workloads and targets, as report.html saves it."
  tags:
    description: "Measure only the workloads that have one of these tags."
  exclude-tags:
    description: "Leave out the workloads that have one of these tags."
  script:
    description: "The script of a BenchmarkTools or Chairmarks suite. Without it: the one in a usual place."
  suite:
    description: "The file of a feature suite."
  factory:
    description: "The function that builds the feature suite."
  shard:
    description: "Measure part I of N of the workloads, for perfgate merge to join."
  limit:
    description: "The slowdown allowed, such as time=10% or parse/*:bytes=0%."
  ceiling:
    description: "A bound on the candidate's own value, such as time=2ms or parse/*:allocations=0."
  report-only:
    description: "Show the matching workloads without gating on them."
  strict:
    description: "Exit 1 when the run is inconclusive. Default: false."
  require-measured:
    description: "Exit 1 when no workload measures an edited function. Default: false."
  budget:
    description: "The time for all that follows preparation. Without it: five minutes for each target."
  seed:
    description: "The seed for the order of turns and the workloads' random numbers. Without it: a random one."
  full:
    description: "Measure every workload in full, also those that the change does not touch. Default: false."
  explain:
    description: "Profile each regression to say where the time went. Default: true."
  precompile:
    description: "Also measure precompile_time. Default: false."
  advisor-config:
    description: "An advisor's configuration, to add its prose to the report."
  project:
    description: "The Julia environment of the workers."
  timeout:
    description: "The time for one workload in one worker. Default: 2m."
  grace:
    description: "The time for a workload's cleanup when the run is cancelled, up to 60s. Default: 5s."
  threads:
    description: "The number of Julia threads in each worker. Default: 1."
  julia-flags:
    description: "A flag for every Julia that builds or measures, such as -O3."
  cache-dir:
    description: "The folder for checkouts and environments. Without it: PERFGATE_CACHE_DIR, else perfgate in the user's cache folder."
  cache-size:
    description: "The size to which the cache is trimmed. Default: 2GiB."
  comment-key:
    description: "Keeps this job's comment apart from those of other perfgate jobs."
  plots:
    description: "How the comment shows plots: mermaid, branch or none. Default: mermaid."
  plots-branch:
    description: "The branch that holds the images when plots is branch. Default: perfgate-plots."
  history-branch:
    description: "The branch on which a job with mode history keeps the results of pushes. Any comment-key is added to its name. Default: perfgate-history."
  accept-label:
    description: "The pull request label that accepts its regressions. Default: perf-accepted."
  dry-run:
    description: "Write nothing to GitHub. Without it: dry under act only."
  attach-to-release:
    description: "On a release event, attach the report to the release. Default: false."

outputs:
  verdict:
    description: One of pass, inconclusive, accepted, not_compared, regressed, suspected, failed, error and cancelled.
    value: ${{ steps.publish.outputs.verdict }}
  regressed:
    description: The number of workloads that regressed, accepted ones included.
    value: ${{ steps.publish.outputs.regressed }}
  suspected:
    description: The number of workloads with a gross slowdown that there was no time to confirm, accepted ones included.
    value: ${{ steps.publish.outputs.suspected }}
  improved:
    description: The number of workloads that improved.
    value: ${{ steps.publish.outputs.improved }}
  unchanged:
    description: The number of workloads that did not change.
    value: ${{ steps.publish.outputs.unchanged }}
  untouched:
    description: "The number of workloads that the change does not touch."
    value: ${{ steps.publish.outputs.untouched }}
  inconclusive:
    description: The number of workloads that were not settled.
    value: ${{ steps.publish.outputs.inconclusive }}
  failed:
    description: The number of workloads that failed.
    value: ${{ steps.publish.outputs.failed }}
  unavailable:
    description: The number of workloads that could not be measured.
    value: ${{ steps.publish.outputs.unavailable }}
  added:
    description: The number of workloads that are new.
    value: ${{ steps.publish.outputs.added }}
  removed:
    description: The number of workloads that were removed.
    value: ${{ steps.publish.outputs.removed }}
  report-dir:
    description: The report folder.
    value: ${{ steps.publish.outputs.report-dir }}
  report-json:
    description: The path of report.json.
    value: ${{ steps.publish.outputs.report-json }}
  report-md:
    description: The path of report.md.
    value: ${{ steps.publish.outputs.report-md }}
  report-html:
    description: The path of report.html.
    value: ${{ steps.publish.outputs.report-html }}
  junit-xml:
    description: The path of junit.xml.
    value: ${{ steps.publish.outputs.junit-xml }}
  artifact-url:
    description: The address of the artifact, if one was uploaded.
    value: ${{ steps.upload.outputs.artifact-url }}
  comment-url:
    description: The address of the comment, if there is one.
    value: ${{ steps.publish.outputs.comment-url }}

# Inputs reach the shell only through variables, never as its text. Each step
# uses exec, because a cancelled job signals only a step's first process.
runs:
  using: composite
  steps:
    - name: Look for perfgate
      id: binary
      shell: bash
      env:
        PERFGATE_BINARY: ${{ inputs.binary }}
        PERFGATE_REF: ${{ github.action_ref }}
      run: exec bash "$GITHUB_ACTION_PATH/gate/action/binary.sh" locate

    # The package's code can write to the default branch's caches, so the job that can push takes nothing from them.
    - name: Restore perfgate
      id: cached-binary
      if: steps.binary.outputs.key != '' && !env.ACT && inputs.mode != 'history'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.key }}

    - name: Build perfgate
      id: build
      if: steps.binary.outputs.key != '' && steps.cached-binary.outputs.cache-hit != 'true'
      shell: bash
      env:
        PERFGATE: ${{ steps.binary.outputs.path }}
        PERFGATE_REF: ${{ github.action_ref }}
      run: exec bash "$GITHUB_ACTION_PATH/gate/action/binary.sh" build "$PERFGATE"

    # This is before any of the package's code runs, which could change the file.
    - name: Save perfgate
      if: steps.build.outcome == 'success' && !env.ACT && github.event_name != 'workflow_run' && inputs.mode != 'history'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.key }}

    - name: Choose and fetch the commits
      id: prepare
      shell: bash
      env:
        PERFGATE: ${{ steps.binary.outputs.path }}
        PERFGATE_MATRIX: ${{ toJSON(matrix) }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT-AUTHOR: ${{ inputs.comment-author }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_JULIA-VERSION: ${{ inputs.julia-version }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_JULIA: ${{ inputs.julia }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CANDIDATE: ${{ inputs.candidate }}
        INPUT_REFERENCE: ${{ inputs.reference }}
        INPUT_AGGREGATE: ${{ inputs.aggregate }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_BASELINE-JULIA: ${{ inputs.baseline-julia }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_SELECTION: ${{ inputs.selection }}
        INPUT_TAGS: ${{ inputs.tags }}
        INPUT_DERIVE: ${{ inputs.derive }}
        INPUT_EXCLUDE-TAGS: ${{ inputs.exclude-tags }}
        INPUT_SCRIPT: ${{ inputs.script }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_FACTORY: ${{ inputs.factory }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_LIMIT: ${{ inputs.limit }}
        INPUT_CEILING: ${{ inputs.ceiling }}
        INPUT_REPORT-ONLY: ${{ inputs.report-only }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_REQUIRE-MEASURED: ${{ inputs.require-measured }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_SEED: ${{ inputs.seed }}
        INPUT_FULL: ${{ inputs.full }}
        INPUT_EXPLAIN: ${{ inputs.explain }}
        INPUT_PRECOMPILE: ${{ inputs.precompile }}
        INPUT_ADVISOR-CONFIG: ${{ inputs.advisor-config }}
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_GRACE: ${{ inputs.grace }}
        INPUT_THREADS: ${{ inputs.threads }}
        INPUT_JULIA-FLAGS: ${{ inputs.julia-flags }}
        INPUT_CACHE-DIR: ${{ inputs.cache-dir }}
        INPUT_CACHE-SIZE: ${{ inputs.cache-size }}
        INPUT_COMMENT-KEY: ${{ inputs.comment-key }}
        INPUT_PLOTS: ${{ inputs.plots }}
        INPUT_PLOTS-BRANCH: ${{ inputs.plots-branch }}
        INPUT_HISTORY-BRANCH: ${{ inputs.history-branch }}
        INPUT_ACCEPT-LABEL: ${{ inputs.accept-label }}
        INPUT_DRY-RUN: ${{ inputs.dry-run }}
        INPUT_ATTACH-TO-RELEASE: ${{ inputs.attach-to-release }}
      run: exec "$PERFGATE" action prepare

    # A change of labels judges the last measurement of this commit again.
    - name: Restore the measurement
      id: earlier
      if: steps.prepare.outputs.reuse == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.measurement-folder }}
        key: ${{ steps.prepare.outputs.measurement-key }}
        restore-keys: ${{ steps.prepare.outputs.measurement-key }}

    - name: Install Julia
      if: steps.prepare.outputs.install-julia != '' && steps.earlier.outputs.cache-matched-key == ''
      uses: julia-actions/setup-julia@fa02766e078afaaf09b14210362cee14137e6a32 # v3.0.2
      with:
        version: ${{ steps.prepare.outputs.install-julia }}

    - name: Name the caches
      id: caches
      if: steps.prepare.outputs.cache == 'true' && steps.earlier.outputs.cache-matched-key == ''
      shell: bash
      env:
        PERFGATE: ${{ steps.binary.outputs.path }}
        PERFGATE_JOB: ${{ steps.prepare.outputs.job }}
      run: exec "$PERFGATE" action caches

    - name: Restore the depot
      id: depot
      if: steps.caches.outputs.depot-key != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.caches.outputs.depot-folders }}
        key: ${{ steps.caches.outputs.depot-key }}
        restore-keys: ${{ steps.caches.outputs.depot-restore }}

    - name: Restore the prepared targets
      id: targets
      if: steps.caches.outputs.targets-key != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.caches.outputs.targets-folders }}
        key: ${{ steps.caches.outputs.targets-key }}
        restore-keys: ${{ steps.caches.outputs.targets-restore }}

    # act hands every input to every step, so the two secrets are taken away again.
    - name: Measure
      id: measure
      shell: bash
      env:
        PERFGATE: ${{ steps.binary.outputs.path }}
        PERFGATE_JOB: ${{ steps.prepare.outputs.job }}
      run: exec env -u INPUT_TOKEN -u INPUT_ADVISOR-KEY -u INPUT_ADVISOR_KEY -u GITHUB_TOKEN "$PERFGATE" action measure

    - name: Upload the report
      id: upload
      if: always() && steps.prepare.outputs.upload == 'true' && steps.measure.outputs.files != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.measure.outputs.files }}
        overwrite: true

    - name: Publish the report
      id: publish
      if: always() && steps.prepare.outputs.job != ''
      shell: bash
      env:
        PERFGATE: ${{ steps.binary.outputs.path }}
        PERFGATE_JOB: ${{ steps.prepare.outputs.job }}
        PERFGATE_ARTIFACT_URL: ${{ steps.upload.outputs.artifact-url }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_ADVISOR-KEY: ${{ inputs.advisor-key }}
      run: exec "$PERFGATE" action publish

    # A regression fails the step above, and the next runs still want these.
    - name: Save the measurement
      if: ${{ !cancelled() && steps.measure.outputs.kept == 'true' }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.measurement-folder }}
        key: ${{ steps.prepare.outputs.measurement-key }}${{ github.run_id }}-${{ github.run_attempt }}

    - name: Save the depot
      if: ${{ !cancelled() && steps.depot.outcome == 'success' && steps.measure.outputs.depot-digest != '' && !endsWith(steps.depot.outputs.cache-matched-key, steps.measure.outputs.depot-digest) }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.caches.outputs.depot-folders }}
        key: ${{ steps.caches.outputs.depot-key }}${{ steps.measure.outputs.depot-digest }}

    - name: Save the prepared targets
      if: ${{ !cancelled() && steps.targets.outcome == 'success' && steps.measure.outputs.targets-digest != '' && !endsWith(steps.targets.outputs.cache-matched-key, steps.measure.outputs.targets-digest) }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.caches.outputs.targets-folders }}
        key: ${{ steps.caches.outputs.targets-key }}${{ steps.measure.outputs.targets-digest }}
