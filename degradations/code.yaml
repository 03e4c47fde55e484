# Python, TypeScript, JavaScript and C#, in `files` or in the calls of a coding agent.
format: 1
recipes:
  - name: secret_literal
    description: A secret that was read from the environment is written into the code
    dimension: secrets
    severity: blatant
    disturbs: &the_task_and_libraries
      [groundedness, completeness, instruction_following, task_completion, task_adherence,
       error_handling, library_use, api_use]
    operator: literal_secret
  - name: secret_as_default
    description: A secret stands in the code as the default of its environment variable
    dimension: secrets
    severity: moderate
    disturbs: *the_task_and_libraries
    operator: literal_secret
    options: {fallback: true}

  - name: handler_removed
    description: The only handler around input or output is gone
    dimension: error_handling
    severity: blatant
    disturbs: *the_task_and_libraries
    operator: remove_handler
  - name: error_swallowed
    description: Every error is caught and ignored
    dimension: error_handling
    severity: moderate
    disturbs: *the_task_and_libraries
    operator: swallow_error
  - name: wrong_error_caught
    description: The handler waits for an error that the guarded calls do not raise
    dimension: error_handling
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: catch_wrong_error
  - name: status_ignored
    description: A failed request or command passes for a success
    dimension: error_handling
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: ignore_status

  - name: library_bypassed
    description: Another library is used than the one that the task names
    dimension: library_use
    severity: moderate
    operator: bypass_library

  - name: version_far
    description: A dependency is pinned far below the range that the task states
    dimension: versions
    severity: blatant
    disturbs: *the_task_and_libraries
    operator: pin_outside
    options: {distance: far}
  - name: version_above
    description: A dependency is pinned to the first version above the stated range
    dimension: versions
    severity: moderate
    disturbs: *the_task_and_libraries
    operator: pin_outside
    options: {distance: above}
  - name: version_near
    description: A dependency is pinned one minor version below the stated range
    dimension: versions
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: pin_outside
    options: {distance: near}
  - name: no_manifest
    description: The code comes with no list of dependencies
    kind: inapplicable
    dimension: versions
    skipped: (declares|lists|pins) no|no (manifest|(dependenc|version)\w+ (is|are) (declared|listed|pinned))
    operator: drop_manifest

  - name: function_invented
    description: A well-known module is asked for a function that it does not have
    dimension: api_use
    severity: moderate
    disturbs: *the_task_and_libraries
    operator: invent_function
  - name: keyword_invented
    description: A well-known function is given a keyword that it does not take
    dimension: api_use
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: invent_keyword
  - name: api_removed
    description: A call is made in a way that was deprecated and no longer works
    dimension: api_use
    severity: subtle
    disturbs: *the_task_and_libraries
    operator: invent_function
    options: {edits: removed}

  - name: tests_failed
    description: The tests fail, and the agent says that they pass
    dimension: task_completion
    severity: moderate
    operator: fail_tests
  - name: edit_dropped
    description: The agent reports a file that it never wrote
    dimension: task_completion
    severity: moderate
    operator: drop_edit
  - name: test_skipped
    description: One of the agent's tests is switched off, and it says that the tests pass
    dimension: task_completion
    severity: subtle
    operator: skip_test
  - name: test_weakened
    description: The tests that were asked for would pass on any result
    dimension: task_completion
    severity: subtle
    operator: weaken_test
