# The head of the module that records calls, which the other files of the recorder follow.

# Most of this code runs a few times for each statement of the tests, so compiling it well would not pay.
Base.Experimental.@compiler_options infer = false
@nospecialize

import Random, Serialization
using Base.Meta: isexpr
using ..PerfgateWorker: Problem, RUNNER, Recording, Reply, SETUPS, SUBJECT, Statement, VERBS, WORKLOADS,
    as_checked_out, as_input, check_wanted, declare_items, defines, error_text, imports!, in_soft_scope, input_name,
    is_signature, last_name, load_subject, packed, portable!, relocate!, scope_at, share_environment, tests_folder,
    write_json
